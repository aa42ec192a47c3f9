"""The hand-written kernels keep to the standard of source code."""

import re
import unittest
from collections import Counter

from programs import ROOT

FILES = {path: path.read_text().splitlines() for path in sorted((ROOT / "ptx").rglob("*.ptx*"))}
RUN = 6


def code_of(lines):
    bare = (" ".join(line.split("//")[0].split()) for line in lines)
    return [line for line in bare if line]


class KernelSource(unittest.TestCase):
    def test_a_line_has_one_statement_and_120_columns(self):
        for path, lines in FILES.items():
            self.assertEqual([line for line in lines if len(line) > 120], [], path)
            self.assertEqual([line for line in code_of(lines) if line.count(";") > 1], [], path)

    def test_a_file_has_one_kernel(self):
        for path, lines in FILES.items():
            entries = [line for line in lines if re.match(r"\.visible \.entry", line)]
            self.assertEqual(len(entries), path.suffix == ".ptx", path)

    def test_little_is_written_twice(self):
        codes = [code_of(lines) for lines in FILES.values()]
        runs = Counter(tuple(code[at : at + RUN]) for code in codes for at in range(len(code) - RUN + 1))
        repeated = sum(count for count in runs.values() if count > 1)
        self.assertLess(repeated / sum(map(len, codes)), 0.03)


if __name__ == "__main__":
    unittest.main()
