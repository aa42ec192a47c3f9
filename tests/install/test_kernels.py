"""ptxkit_add_kernels, from an installed package."""

import re

from programs import HEADER, WARNS, in_f64
from projects import ProjectTest, example, main

LAYOUT = """
add_executable(app main.cpp)
add_subdirectory(other)
target_link_libraries(app PRIVATE other)
add_custom_command(OUTPUT made.ptx COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/made.in made.ptx
                   DEPENDS made.in)
ptxkit_add_kernels(app k.ptx left/k.ptx "new/2 words.ptx")
ptxkit_add_kernels(app made.ptx ../outside.ptx)
add_subdirectory(right)
"""
INCLUDING = """
file(WRITE ${CMAKE_BINARY_DIR}/empty.cpp "")
add_library(headers OBJECT ${CMAKE_BINARY_DIR}/empty.cpp)
ptxkit_add_kernels(headers k.ptx)
"""
RUN = """
#include <ptxkit/ptxkit.h>
inline int run(const auto& kernel) {
  const auto device = ptxkit::Device::cpu();
  auto result = device.allocate<int>(1);
  kernel.load(device).launch({}, result);
  return result.download()[0];
}
"""
MAIN = """
#include <iostream>
#include "k.ptx.h"
#include "left/k.ptx.h"
#include "made.ptx.h"
#include "new/2 words.ptx.h"
#include "outside.ptx.h"
#include "right/k.ptx.h"
#include "run.h"
int other();
int main() {
  std::cout << run(ptx::k::get) << run(ptx::left::k::get) << run(ptx::right::k::get)
            << run(ptx::new_::_2_words::double_) << run(ptx::made::get) << run(ptx::outside::get) << other() << ' '
            << (ptx::k::get.module().hash == ptx::k::get.module().verify().hash());
}
"""

TYPES = """
.visible .entry typed(.param .u64 .ptr .global to, .param .f32 scale, .param .u32 n) { ret; }
.visible .entry pair(.param .align 4 .b8 both[8]) { ret; }
.visible .entry open(.param .u64 to, .param .u64 count, .param .b32 narrow, .param .b64 wide)
{
    .reg .b64 %to, %wide;
    .reg .b32 %narrow;
    ld.param.u64 %to, [to];
    ld.param.u64 %wide, [count];
    st.global.b64 [%to], %wide;
    ld.param.b32 %narrow, [narrow];
    cvt.u64.u32 %wide, %narrow;
    st.global.b64 [%to + 8], %wide;
    ld.param.b64 %wide, [wide];
    st.global.b64 [%to + 16], %wide;
}
"""
LAUNCHES = """
#include <iostream>
#include "types.ptx.h"
int main() {
  const auto device = ptxkit::Device::cpu();
  const auto module = device.load(ptx::types::typed.module().verify());
  const auto typed = ptx::types::typed.in(module);
  const auto pair = ptx::types::pair.in(module);
  const auto open = ptx::types::open.in(module);
  auto buffer = device.allocate<std::uint64_t>(3);
  float host[1];
  %s
}
"""
RIGHT = """
  typed.launch({}, buffer, 0.5, buffer.size());
  typed.launch({}, nullptr, 0.5f, 1);
  pair.launch({}, std::bit_cast<std::array<std::byte, 8>>(std::array{1, 2}));
  open.launch({}, buffer, 5, 1.0f, 1.0);
  for (const auto value : buffer.download()) std::cout << std::hex << value << ' ';
  open.launch({}, buffer.data(), -1, 7, nullptr);
  for (const auto value : buffer.download()) std::cout << std::hex << value << ' ';
"""
WRONG = [
    "typed.launch({}, buffer, 0.5f);",
    "typed.launch({}, buffer, 0.5f, 1, 1);",
    "typed.launch({}, host, 0.5f, 1);",
    "typed.launch({}, 4096, 0.5f, 1);",
    "typed.launch({}, buffer, buffer, 1);",
    "typed.launch({}, buffer, 1, 1);",
    "typed.launch({}, buffer, 0.5f, 0.5f);",
    "pair.launch({}, 1L);",
    "open.launch({}, host, 1, 1, 1);",
    "open.launch({}, buffer, 1.0, 1, 1);",
    "open.launch({}, buffer, 1, buffer, 1);",
    "open.launch({}, buffer, 1, 1.0, 1);",
    "open.launch({}, buffer, 1, 1, 1.0f);",
]


def storing(value, name="get"):
    body = f".reg .u64 %to; ld.param.u64 %to, [to]; st.global.u32 [%to], {value};"
    return f"{HEADER}.visible .entry {name}(.param .u64 to) {{ {body} }}\n"


class Kernels(ProjectTest):
    def setUp(self):
        super().setUp()
        self.install()

    def test_a_changed_include_is_embedded_again(self):
        self.write_project(example("find_package").split("add_")[0], INCLUDING)
        self.write("source/k.ptx", '#pragma expand\n#include "my parts/value.inc"\n' + storing("VALUE"))
        for generator in ("Ninja", "Unix Makefiles"):
            self.build = self.folder / generator
            self.configure(generator=generator)
            for value in (1234, 5678):
                self.write("source/my parts/value.inc", f"#define VALUE {value}\n")
                self.make("--target", "headers")
                self.assertIn(f"[%to], {value};", (self.build / "headers.kernels/k.ptx.h").read_text())
            self.assertNotIn("embedding", self.make("--target", "headers"))

    def test_files_of_any_name_and_place_are_kept_apart_and_up_to_date(self):
        # Make is stricter than Ninja about which directory a command belongs to, and creates no folders.
        self.write_project(example("find_package"), LAYOUT)
        files = {
            "main.cpp": MAIN,
            "run.h": RUN,
            "k.ptx": storing(1),
            "left/k.ptx": storing(2) + "// A file of more than 256 KiB.\n" * 10000,
            "right/k.ptx": storing(3),
            "right/CMakeLists.txt": "ptxkit_add_kernels(app k.ptx)",
            "new/2 words.ptx": storing(4, name="double"),
            "made.in": storing(5),
            "../outside.ptx": storing(6),
            "other/k.ptx": storing(7),
            "other/other.cpp": '#include "../run.h"\n#include "k.ptx.h"\nint other() { return run(ptx::k::get); }',
            "other/CMakeLists.txt": "add_library(other STATIC other.cpp)\n"
            "target_link_libraries(other PUBLIC ptxkit::loader)\nptxkit_add_kernels(other k.ptx)",
        }
        for name, text in files.items():
            self.write(f"source/{name}", text)
        self.configure(generator="Unix Makefiles")
        self.make()
        self.assertEqual(self.call(self.build / "app"), "1234567 1")

        self.write("source/right/k.ptx", WARNS)
        for _ in range(2):
            self.assertIn("error[double-precision-use]", self.make(fails=True))
        self.write("source/right/k.ptx", storing(3) + in_f64("wide"))
        self.write("source/ptxlint.toml", '[[override]]\npaths = ["right/k.ptx"]\nrules = { warnings = "allow" }')
        self.make()
        self.write("source/right/k.ptx", storing(8))
        self.write("source/made.in", storing(9))
        self.make()
        self.assertEqual(self.call(self.build / "app"), "1284967 1")

    def test_only_a_launch_with_the_right_arguments_compiles(self):
        self.write_project(example("find_package"), example("ptxkit_add_kernels").replace("kernels/saxpy", "types"))
        self.write("source/types.ptx", HEADER + TYPES)
        self.write("source/main.cpp", LAUNCHES % RIGHT)
        self.configure()
        self.make()
        self.assertEqual(self.call(self.build / "app"), "5 3f800000 3ff0000000000000 ffffffffffffffff 7 0 ")

        text = LAUNCHES % "\n".join(WRONG)
        self.write("source/main.cpp", text)
        errors = self.make(fails=True)
        for number, line in enumerate(text.splitlines(), 1):
            self.assertEqual(bool(re.search(rf"main\.cpp:{number}:\d+: error", errors)), line.strip() in WRONG, line)

    def test_a_wrong_call_says_what_is_wrong(self):
        for arguments, message in [
            ("nothing k.ptx", "expected a target and its .ptx files"),
            ("app", "expected a target and its .ptx files"),
            ("app $<TARGET_OBJECTS:other>", "a generator expression cannot name a header"),
            ("app /one/k.ptx /two/k.ptx", "app has a header k.ptx.h already"),
        ]:
            call = f"add_library(app STATIC)\nptxkit_add_kernels({arguments})"
            self.write_project(example("find_package"), call, languages="NONE")
            self.assertIn(message, " ".join(self.configure(fails=True).split()))


if __name__ == "__main__":
    main(needs=["make"])
