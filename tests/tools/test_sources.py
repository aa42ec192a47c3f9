"""Findings are laid to the line that `.loc` names, and shown once however often they repeat."""

import os
import unittest

from programs import ProgramTest, in_f64, kernel

HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"
FILES = """.file 1 "k.cu"
.file 2 "util.cuh"
.file 3 "/usr/local/cuda/include/cuda_fp16.hpp"
.section .debug_str { name: .b8 0 }
"""


def inlined(position, at):
    return f".loc {position}, function_name name, inlined_at {at}"


def at(file, line, column):
    return {"file": file, "line": line, "column": column}


class Sources(ProgramTest):
    def sources(self, functions, status=0):
        found = self.diagnostics(self.write("k.ptx", HEADER + functions + FILES), status=status)
        return [each.get("source") for each in found]

    def test_inlining_is_followed_to_the_kernel(self):
        # util.cuh:5 is inlined twice, and the later .loc is the one meant.
        first_call = [".loc 1 8 1", inlined("2 5 1", "1 8 1")]
        locs = [*first_call, ".loc 1 9 3", inlined("2 5 1", "1 9 3"), inlined("2 2 7", "2 5 1")]
        chain = {"inlined_at": [at("util.cuh", 5, 1), at("k.cu", 9, 3)]}
        self.assertEqual(self.sources(in_f64("k", *locs)), [at("util.cuh", 2, 7) | chain])

    def test_code_of_the_toolkit_is_laid_to_its_caller(self):
        self.assertEqual(self.sources(in_f64("k", ".loc 1 9 3", inlined("3 400 1", "1 9 3"))), [at("k.cu", 9, 3)])
        for own_line in ([], [".loc 3 400 1"]):
            callee = in_f64("f", *own_line).replace(".entry", ".func")
            self.assertEqual(self.sources(callee + kernel("k", ".loc 1 4 2", "call f;")), [at("k.cu", 4, 2)])

    def test_code_without_a_line_gets_that_of_its_function(self):
        self.assertEqual(self.sources(in_f64("k", ".loc 1 3 0", ".loc 1 7 1", ".loc 1 0 1")), [at("k.cu", 3, 0)])
        self.assertEqual(self.sources(kernel("a", ".loc 1 3 0", "ret;") + in_f64("b")), [None])

    def test_an_error_in_inline_assembly_has_a_source(self):
        self.assertEqual(self.sources(kernel("k", ".loc 1 6 3", "frobnicate;"), status=1), [at("k.cu", 6, 3)])

    def test_the_line_is_shown_if_the_file_is_there(self):
        name = self.write("out/k.ptx", HEADER + in_f64("k", ".loc 1 2 11") + FILES)
        self.assertIn("--> k.cu:2:11\n --> out/k.ptx:8:", self.ptxlint(name, status=0).stdout)
        self.write("k.cu", "//\r\n\t/* µ */ x * 0.1; // \x1b[2J\r\n")
        shown = "--> k.cu:2:11\n2 |     /* µ */ x * 0.1; // \\x1b[2J\n  |             ^\n"
        self.assertIn(shown, self.ptxlint(name, status=0).stdout)
        self.write("out/k.cu", "\nbeside the PTX\n")
        self.assertIn("--> out/k.cu:2:11\n2 | beside the PTX", self.ptxlint(name, status=0).stdout)

    def test_a_file_is_found_in_a_checkout_that_has_moved(self):
        self.write("src/k.cu", "found\n")
        name = self.write("k.ptx", HEADER + in_f64("k", ".loc 1 1 1") + '.file 1 "/gone/project/src/k.cu"\n')
        self.assertIn("--> src/k.cu:1:1\n1 | found", self.ptxlint(name, status=0).stdout)

    def test_what_is_not_a_source_file_is_left_alone(self):
        os.mkfifo(self.folder / "pipe")
        for file in ("pipe", "/dev/zero", ".", "", "x" * 9999, self.write("short.cu", "one line")):
            name = self.write("k.ptx", HEADER + in_f64("k", ".loc 1 2 1") + f'.file 1 "{file}"\n')
            self.assertIn(":2:1\n --> k.ptx:8:", self.ptxlint(name, status=0).stdout)


class Repeats(ProgramTest):
    def lines(self, *paths):
        return self.ptxlint("--format", "short", *paths, status=0).stdout.splitlines()

    def test_a_hundred_instances_are_one_finding(self):
        for loc in ([".loc 1 5 1"], []):
            instances = "".join(in_f64(f"_Z1kILi{n}EEvv", *loc) for n in range(100))
            name = self.write("k.ptx", HEADER + instances + in_f64("other", ".loc 1 6 1") + FILES)
            merged, other = self.lines(name)
            self.assertRegex(merged, r"'k<0>' .*found 100 times, in 100 functions")
            self.assertNotIn("times", other)
            self.assertEqual(len(self.diagnostics(name, status=0)), 101)

    def test_a_line_of_a_shared_header_is_one_finding(self):
        names = [self.write(f"{each}.ptx", HEADER + in_f64(each, ".loc 2 1 1") + FILES) for each in "ab"]
        self.assertEqual(len(self.lines(*names)), 2)
        self.write("util.cuh", "now it is known to be one file")
        self.assertEqual(len(self.lines(*names)), 1)

    def test_different_findings_stay_apart(self):
        twice = kernel("k", ".shared .u32 s[4];", ".reg .u32 r;", *["ld.shared.u32 r, [s+2];"] * 2)
        names = [self.write(f"{each}.ptx", HEADER + twice) for each in "ab"]
        self.assertEqual(len(self.lines(*names)), 4)


if __name__ == "__main__":
    unittest.main()
