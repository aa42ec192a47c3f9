"""`ptxkit run` and `ptxkit op`."""

import gzip
import itertools
import resource
import signal
import struct
import subprocess
import unittest

from programs import BIN, HEADER, INVALID, NO_GPU, ROOT, SCALE, STANDIN, ProgramTest, npy

X = struct.pack("<4f", 1, 2, 3, 4)


class Run(ProgramTest):
    def scale(self, *values, status, options=(), device="cpu", **environment):
        launch = [self.write("k.ptx", SCALE), "--grid", "1", "--block", "32", "--device", device, *options]
        return self.run_program("ptxkit", "run", *launch, "--", *values, status=status, **environment)

    def test_outputs_are_printed_and_saved(self):
        self.write("x.npy.gz", gzip.compress(npy("<f4", (2, 2), X)))
        result = self.scale("@x.npy.gz", "out [2][2]f32", "-2f32", "4u32", status=0, options=["--out", "saved"])
        self.assertEqual(result.stdout, "arg1: [2][2]f32 = [[-2, -4], [-6, -8]]\n")
        saved = (self.folder / "saved/arg1.npy").read_bytes()
        self.assertIn(b"'descr': '<f4', 'fortran_order': False, 'shape': (2, 2)", saved)
        self.assertEqual(saved[128:], struct.pack("<4f", -2, -4, -6, -8))

    def test_arguments_are_checked_before_the_run(self):
        for values, message in [
            (["[1f32]"], "the kernel has 4 parameters, but is given 1 value"),
            (["[1f32]", "[1f32]", "1u32", "1u32"], "argument 2 is a scalar of type u32"),
            (["[1f32, [2]]"], "argument 0"),
        ]:
            self.assertIn(message, self.scale(*values, status=2).stderr)

    def load_box(self, tensor_map, status):
        kernel = [ROOT / "tests/emulator/cases/tensor_copies.ptx", "--entry", "load_box", "--device", "cpu"]
        launch = ["--grid", "1", "--block", "1", "--out", "saved"]
        values = [tensor_map, "0s32", "1s32", "16u32", "out [1]f32"]
        return self.run_program("ptxkit", "run", *kernel, *launch, "--", *values, status=status)

    def test_a_tensor_map_takes_its_defaults_from_its_array(self):
        self.write("two rows.npy", npy("<f4", (2, 4), X + X[12:] + X[:12]))
        result = self.load_box('tensormap { @"two rows.npy" box 4,1 }', status=0)
        self.assertEqual(result.stdout, "arg4: [1]f32 = [4]\n")
        self.assertIn(b"'shape': (2, 4)", (self.folder / "saved/arg0.npy").read_bytes())

    def test_a_bad_tensor_map_is_explained(self):
        for settings, message in [
            ("", "needs its 'box'"),
            ("box 4,1 box 4,1", "'box' is given twice"),
            ("box 4,1 swizzle 96B", "expected none, 32B, 64B or 128B, found '96B'"),
            ("box 4,1 colour red", "found 'colour'"),
            ("box 4", "argument 0: cannot make a tensor map: box has 1 number, but needs 2"),
            ("box 4,1 dims 4,3", "dims and strides reach 48 bytes, but the array has 32"),
            ("box 4,1 dims 2,2 strides 8", "strides[0] is 8 bytes"),
        ]:
            self.assertIn(message, self.load_box(f"tensormap {{ [2][4]f32 {settings} }}", status=2).stderr)
        self.assertIn("expected an array", self.load_box("tensormap { 5u32 box 4 }", status=2).stderr)

    def test_the_launch_and_the_gpu_are_chosen(self):
        values = ["[1f32]", "out [1]f32", "1f32", "1u32"]
        for options, message in [
            (["--cluster", "2"], "is not a multiple of the cluster"),
            (["--cluster", "1", "--gpu", "sm_80"], "clusters need sm_90, and the device is sm_80"),
            (["--shared", "120000", "--gpu", "sm_86"], "exceed the device's 101376"),
        ]:
            self.assertIn(message, self.scale(*values, status=2, options=options).stderr)
        self.scale(*values, status=0, options=["--cluster", "1", "--cooperative", "--gpu", "sm_90"])

    def test_a_bad_npy_file_is_explained(self):
        for contents, message in [
            (b"text", "not an .npy file"),
            (npy("<f4", (4,), X)[:20], "ends within its header"),
            (npy("<f4", (5,), X), "16 bytes of data, but [5]f32 needs 20"),
            (npy("<f16", (1,), X), "a GPU has no type like its '<f16'"),
            (npy("|O", (2,), X), "Python objects"),
            (npy([("a", ">f4")], (4,), X), "big-endian field"),
            (npy([("a",)], (4,), X), "no valid 'descr'"),
        ]:
            self.write("x.npy", contents)
            self.assertIn(message, self.scale("@x.npy", status=2).stderr)

    def read_back(self, contents):
        self.write("x.npy", contents)
        launch = ["-", "--grid", "1", "--block", "1", "--device", "cpu", "--", "inout @x.npy"]
        result = self.run_program("ptxkit", "run", *launch, status=0, stdin=HEADER + ".entry k(.param .u64 p) { ret; }")
        return result.stdout.removeprefix("arg0: ").rstrip()

    def test_npy_files_of_either_order_and_endianness(self):
        rows = [[[100 * i + 10 * j + k for k in range(4)] for j in range(3)] for i in range(2)]
        by_row = [rows[i][j][k] for i in range(2) for j in range(3) for k in range(4)]
        by_column = [rows[i][j][k] for k in range(4) for j in range(3) for i in range(2)]
        types = [("u1", "B", "u8"), ("i2", "h", "s16"), ("f2", "e", "f16"), ("f4", "f", "f32"), ("i8", "q", "s64")]
        for (code, letter, name), end, is_fortran in itertools.product(types, "<>", (False, True)):
            data = struct.pack(f"{end}24{letter}", *(by_column if is_fortran else by_row))
            self.assertEqual(self.read_back(npy(end + code, (2, 3, 4), data, is_fortran)), f"[2][3][4]{name} = {rows}")

    def test_npy_elements_that_are_no_plain_numbers(self):
        padded = [("it's", "|u1"), ("", "|V1"), (("title", "b"), [("c", "|u1", (1, 2))]), ("d", "|S1")]
        for contents, shown in [
            (npy("<f4", (), X[:4]), "f32 = 1"),
            (npy("<f4", (0, 2), b"", True), "[0][2]f32 = []"),
            (npy("|b1", (2,), b"\1\0"), "[2]pred = [1, 0]"),
            (
                npy(">c8", (2, 2), struct.pack(">8f", *range(8)), True),
                "[2][2][2]f32 = [[[0, 1], [4, 5]], [[2, 3], [6, 7]]]",
            ),
            (npy("<V2", (1,), b"\x80\x3f"), "[1]b16 = [16256]"),
            (npy("<f1", (1,), b"\7"), "[1]b8 = [7]"),
            (npy(">M8[ns]", (1,), struct.pack(">q", -5)), "[1]s64 = [-5]"),
            (npy("|S2", (1,), b"ab"), "[1][2]b8 = [[97, 98]]"),
            (npy(">U1", (1,), b"\0\0\0a"), "[1][1]u32 = [[97]]"),
            (npy(padded, (2,), bytes(range(10))), "[2][5]b8 = [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]"),
        ]:
            self.assertEqual(self.read_back(contents), shown)

    def test_saving_replaces_only_an_earlier_result(self):
        values = ["[1f32]", "out [1]f32", "2f32", "1u32"]
        save = ["--out", "o"]
        for old, first, message in [
            (b"notes", "[1f32]", "it is not an .npy file"),
            (npy("<f4", (4,), X), "@o/../o/arg1.npy", "it is one of the inputs"),
        ]:
            self.write("o/arg1.npy", old)
            self.assertIn(message, self.scale(first, *values[1:], status=2, options=save).stderr)
            self.assertEqual([path.read_bytes() for path in self.folder.glob("o/*")], [old])
        self.scale(*values, status=0, options=save)
        self.assertEqual((self.folder / "o/arg1.npy").read_bytes()[128:], X[4:8])

    def test_a_failed_save_keeps_the_earlier_result(self):
        def allow_only_small_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

        old = npy("<f4", (4,), X)
        self.write("o/arg0.npy", old)
        launch = [self.write("k.ptx", SCALE), "--grid", "1", "--block", "1", "--device", "cpu", "--out", "o"]
        command = [BIN / "ptxkit", "run", *launch, "--", "[999]f32", "[1f32]", "2f32", "1u32"]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, preexec_fn=allow_only_small_files)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"cannot write o/arg0.npy", result.stderr)
        self.assertEqual([path.read_bytes() for path in self.folder.glob("o/*")], [old])

    def test_an_array_stands_for_a_struct_of_its_size(self):
        for declared, value, status in [
            (".b8 s[1]", "[7u8]", 0),
            (".b8 s[3]", "[7u8, 0, 0]", 0),
            (".b32 s[1]", "[7u32]", 0),
            (".b8 s[1]", "[7u8, 0]", 2),
            (".u32 s", "[7u32]", 2),
        ]:
            body = ".reg .b64 a; .reg .b16 v; ld.param.u64 a, [p]; ld.param.u8 v, [s]; st.global.u8 [a], v;"
            text = f"{HEADER}.entry k(.param {declared}, .param .u64 p) {{ {body} }}"
            launch = ["-", "--grid", "1", "--block", "1", "--device", "cpu", "--", value, "out [1]u8"]
            result = self.run_program("ptxkit", "run", *launch, status=status, stdin=text)
            self.assertEqual(result.stdout, "" if status else "arg1: [1]u8 = [7]\n")

    def test_elements_of_another_type_than_the_kernel_takes_draw_a_warning(self):
        doubles = "ld.global.b32 r, [a]; add.f32 r, r, r;"
        counts = "ld.global.u32 r, [a]; add.s32 r, r, 1;"
        for body, given, taken in [
            ("ld.global.f32 r, [a];", "f64", "f32"),
            (doubles, "f64", "f32"),
            (doubles, "s32", "f32"),
            ("mov.b32 r, 0; @q ld.global.v2.b32 {r, s}, [a]; mul.f32 s, r, r;", "f16", "f32"),
            ("ld.global.b16 h, [a]; cvt.f32.f16 r, h;", "bf16", "f16"),
            ("cvt.rn.f32.u32 r, i; st.global.b32 [a], r;", "f64", "f32"),
            ("red.global.add.f32 [a], 1.0;", "f16", "f32"),
            ("wmma.load.c.sync.aligned.row.m16n16k16.f16 {r, s, i, t}, [a];", "f32", "f16"),
            (counts, "s64", "s32"),
            (counts, "f64", "s32"),
            # The right type, its bits, and bytes.
            (doubles, "f32", None),
            (doubles, "u32", None),
            (doubles, "u8", None),
            (counts, "f32", None),
            (counts, "u64", None),
            # Copies, a byte, and a struct of a float and an integer.
            ("ld.global.u32 r, [a]; st.global.u32 [a+4], r;", "f64", None),
            ("ld.global.v2.f32 {r, s}, [a]; st.global.v2.f32 [a+8], {r, s};", "f64", None),
            ("ld.global.f32 r, [a]; st.global.f32 [a+4], r;", "f16", None),
            ("ld.global.s8 h, [a]; add.s16 h, h, 1;", "f64", None),
            (counts + "ld.global.f32 s, [a+4];", "s32", None),
        ]:
            start = ".reg .b64 a; .reg .b32 i, r, s, t; .reg .b16 h; .reg .pred q; mov.u32 i, %ctaid.x;"
            start += "setp.eq.u32 q, i, 0; ld.param.u64 a, [p]; cvta.to.global.u64 a, a; mad.wide.u32 a, i, 4, a;"
            launch = ["-", "--grid", "1", "--block", "32", "--device", "cpu", "--no-sanitize", "--", f"[256]{given}"]
            text = f"{HEADER}.entry k(.param .u64 p) {{ {start}\n{body} }}"
            said = self.run_program("ptxkit", "run", *launch, status=0, stdin=text).stderr
            with self.subTest(body=body, given=given):
                if taken:
                    self.assertIn(f"argument 0 is [256]{given}, but the kernel takes its elements for {taken}", said)
                else:
                    self.assertEqual(said, "")

    def test_a_fault_names_the_line_and_thread(self):
        report = self.scale("[1f32]", "out [2]f32", "1f32", "2u32", status=1).stderr
        self.assertIn("error[out-of-bounds-access]: block (0, 0, 0), thread (1, 0, 0)", report)
        self.assertIn("k.ptx:17:5", report)
        values = ["out [1]f32", "out [1]f32", "1f32", "1u32"]
        self.assertIn("uninitialized-memory", self.scale(*values, status=1).stderr)
        self.scale(*values, status=0, options=["--no-sanitize"])
        self.assertIn("step-limit", self.scale(*values, status=1, options=["--max-steps", "2"]).stderr)
        self.run_program("ptxkit", "run", "-", "--grid", "1", "--block", "1", status=1, stdin=INVALID)

    def test_counters(self):
        output = self.scale("[32]f32", "out [32]f32", "1f32", "32u32", status=0, options=["--counters"]).stdout
        self.assertRegex(output, r"128 +4 .*ld\.global")

    def test_devices(self):
        values = ["[1f32]", "inout [5f32]", "2f32", "1u32"]
        self.assertIn("[5]", self.scale(*values, status=0, device="cuda", **STANDIN).stdout)
        self.assertIn("[2]", self.scale(*values, status=0, device="auto", **NO_GPU).stdout)
        self.scale(*values, status=2, device="cuda", **NO_GPU)

    def test_printf(self):
        text = ", ".join(map(str, b"%d|%5.2f|%#x|%%\n\0"))
        kernel = f"""{HEADER}
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.global .b8 text[] = {{{text}}};
.entry k() {{
    .local .align 8 .b8 list[24];
    .reg .b64 format, values;
    .reg .b32 count;
    st.local.s32 [list], -7;
    st.local.f64 [list+8], 2.5;
    st.local.u32 [list+16], 255;
    cvta.global.u64 format, text;
    cvta.local.u64 values, list;
    call (count), vprintf, (format, values);
}}"""
        launch = ["-", "--grid", "2", "--block", "1", "--device", "cpu"]
        self.assertEqual(
            self.run_program("ptxkit", "run", *launch, status=0, stdin=kernel).stdout, "-7| 2.50|0xff|%\n" * 2
        )


if __name__ == "__main__":
    unittest.main()
