"""`ptxkit run` and `ptxkit op`."""

import gzip
import struct
import unittest

from programs import HEADER, INVALID, NO_GPU, SCALE, STANDIN, ProgramTest, npy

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

    def test_a_bad_npy_file_is_explained(self):
        for contents, message in [
            (b"text", "not an .npy file"),
            (npy("<f4", (4,), X)[:20], "ends within its header"),
            (npy("<f4", (5,), X), "16 bytes of data, but [5]f32 needs 20"),
            (npy("<f4", (2, 2), X, order="True"), "Fortran order"),
            (npy(">f4", (4,), X), "big-endian"),
            (npy("<c8", (2,), X), "c8"),
        ]:
            self.write("x.npy", contents)
            self.assertIn(message, self.scale("@x.npy", status=2).stderr)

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
