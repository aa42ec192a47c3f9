"""Random programs give the same results on the emulator and on the host. PTXKIT_SEEDS=100-199 tries others."""

import os
import shutil
import subprocess
import sys
import unittest

from programs import ProgramTest, block
from random_program import PRELUDE, WORDS_EACH, program

SKIPPED = 77
SEEDS_IN_A_FILE = 8
GRID, BLOCK = 2, 80
WORDS = GRID * BLOCK * WORDS_EACH


def host_main(seeds):
    """Prints a line of results for each seed."""
    runs = ", ".join(f"seed_{seed}::run" for seed in seeds)
    return f"""
#ifndef __CUDACC__
int main() {{
  void (*runs[])(u32, u32*) = {{{runs}}};
  for (auto run : runs) {{
    u32 out[{WORDS}];
    for (u32 thread = 0; thread < {GRID * BLOCK}; ++thread) run(thread, out + {WORDS_EACH} * thread);
    for (u32 word : out) printf("%u ", word);
    printf("\\n");
  }}
}}
#endif
"""


class RandomPrograms(ProgramTest):
    def output_of(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def check(self, seeds):
        self.write("k.cu", PRELUDE + "".join(map(program, seeds)) + host_main(seeds))
        # nvcc needs a g++ too. The sanitizer holds the generator to its promise.
        checks = ["-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"]
        self.output_of("g++", "-x", "c++", "-w", "-ffp-contract=off", *checks, "k.cu", "-o", "host")
        tests = []
        for seed, line in zip(seeds, self.output_of("./host").splitlines(), strict=True):
            self.assertGreater(len(set(line.split())), GRID * BLOCK, "the threads' results should differ")
            expected = ", ".join(f"{word}u32" for word in line.split())
            tests += [f"entry: kernel_{seed}", f"input {{ out [{WORDS}]u32 }} output {{ [{expected}] }}"]
        for options in (["-arch=sm_80"], ["-arch=sm_90", "-G"]):
            with self.subTest(seeds=seeds, options=options):
                self.output_of("nvcc", "-w", "-fmad=false", *options, "-ptx", "k.cu", "-o", "k.ptx")
                comments = block(f"launch {{ grid {GRID} block {BLOCK} }}", *tests)
                self.write("k.ptx", comments + "\n" + (self.folder / "k.ptx").read_text())
                result = self.run_program("ptxkit", "test", "--device", "cpu", "k.ptx", status=0)
                self.assertEqual(result.stdout, f"{len(seeds)} passed, 0 failed, 0 skipped\n")

    def test_seeds(self):
        ends = [int(end) for end in os.environ.get("PTXKIT_SEEDS", f"1-{SEEDS_IN_A_FILE}").split("-")]
        seeds = range(ends[0], ends[-1] + 1)
        self.assertTrue(seeds)
        for first in range(0, len(seeds), SEEDS_IN_A_FILE):
            self.check(seeds[first : first + SEEDS_IN_A_FILE])


if __name__ == "__main__":
    if not shutil.which("nvcc"):
        print("skipped: nvcc was not found")
        sys.exit(SKIPPED)
    unittest.main()
