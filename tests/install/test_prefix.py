"""`cmake --install` and `find_package`."""

import os
import re
import shutil

from programs import ROOT
from projects import BUILD, SAXPY, ProjectTest, example, main

ENTRY_HEADERS = "#include <ptxkit/ptxkit.h>\n#include <ptxkit/kernels.h>\n#include <ptxkit/loader/embedded.h>\n"


class Prefix(ProjectTest):
    def test_a_moved_prefix_lints_and_builds_saxpy(self):
        self.follow_the_manual("cmake")
        (self.folder / ".local").rename(self.prefix)
        for file in self.prefix.rglob("*.cmake"):
            for folder in [ROOT, BUILD, self.folder]:
                self.assertNotIn(f"{folder}/", file.read_text(), file)
        self.check_prefix()

    def test_each_variant_is_installed_as_plain_ptx_with_its_launch(self):
        self.install()
        folder = self.prefix / "share/ptxkit/kernels"
        sources = list((ROOT / "ptx").glob("*.ptx"))
        variants = sum(1 + source.read_text().count("// variant:") for source in sources)
        self.assertEqual(len(list(folder.iterdir())), variants)
        self.call(self.prefix / "bin/ptxlint", "--ptxas", "off", "-D", "warnings", folder)
        for file in folder.iterdir():
            self.assertNotRegex(file.read_text(), r"(?m)^\s*(#|// ==)", file)
        note = "Launch ssd_exp_trap in blocks of 128 threads, with 65536 bytes"
        self.assertIn(note, (folder / "ssd_exp_trap.A16.N64.ptx").read_text())

    def test_only_the_public_surface_is_installed(self):
        self.install()
        include = self.prefix / "include"
        used = self.call(
            os.environ["CXX"], "-std=c++20", "-I.", "-MM", "../../" + self.write("all.cpp", ENTRY_HEADERS), cwd=include
        )
        headers = list(include.rglob("*.h"))
        self.assertCountEqual(
            set(re.findall(r"ptxkit/\S+", used)), [str(each.relative_to(include)) for each in headers]
        )
        for header in headers:  # The standard library's have no suffix.
            self.assertEqual(re.findall(r"#include <.*[./].*>", header.read_text()), [], header)

        targets = next(self.prefix.rglob("ptxkitTargets.cmake")).read_text()
        self.assertCountEqual(
            set(re.findall(r"\w+::\w+", targets)),
            [f"ptxkit::{name}" for name in ["loader", "ptx", "ptxlint", "ptxkit", "embed"]],
        )

    def test_the_manuals_project_works_beside_the_bundled_kernels(self):
        self.install()
        self.write_project(
            example("find_package"),
            example("ptxkit_add_kernels"),
            example("ptxkit_add_tests(kernels"),
            # A shared library, such as a Python extension, needs position-independent code.
            "add_library(plugin SHARED plugin.cpp)",
            "target_link_libraries(plugin PRIVATE ptxkit::ptx)",
            "target_link_options(plugin PRIVATE LINKER:--no-undefined)",
        )
        self.write("source/main.cpp", example("int main"))
        self.write(
            "source/plugin.cpp",
            "#include <ptxkit/kernels.h>\n"
            "void run(const ptxkit::kernels::SinkhornFused& given) {\n"
            "  ptxkit::kernels::Library(ptxkit::Device::cpu()).sinkhorn_fused(given);\n"
            "}\n",
        )
        shutil.copytree(SAXPY, self.source / "kernels")
        self.configure("-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Werror")
        self.make()
        self.assertEqual(self.call(self.build / "app"), "22\n")
        self.assertRegex(self.call("ctest", cwd=self.build), r"ptx\.kernels/saxpy\.ptx \.+ +Passed")

    def test_another_major_version_is_not_found(self):
        self.install()
        self.write_project("find_package(ptxkit 99 REQUIRED)", languages="NONE")
        self.assertIn("ptxkitConfig.cmake, version: ", self.configure(fails=True))


if __name__ == "__main__":
    main()
