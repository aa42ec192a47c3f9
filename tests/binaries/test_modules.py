"""The modules that binaries/ finds are those that went in, and those that cuobjdump finds, byte for byte.

With --compare it judges the binaries that it is given instead, and with --time it also times both readers:
    python3 tests/binaries/test_modules.py --compare /usr/local/cuda/lib64/*
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))
from programs import BIN, ROOT, ProgramTest

OURS = [BIN / "ptxkit_list_modules"]
THEIRS = ["cuobjdump", "--dump-ptx", "--all-fatbin"]
HAS_JUDGE = all(map(shutil.which, ("nvcc", "cuobjdump")))
TITLE = re.compile(rb"\n(?:Fatbin ([\w <>]+) code:\n=+|member .*:)\n")
FIELDS = re.compile(rb"arch = (.*)\n(?:.*\n)*?(?:identifier = (.*)\n)?ptxasOptions = (.*)\n")

SOURCE = """__device__ float twice(float x);
__global__ void k(float* x) { *x = twice(*x); }
int main() {}
"""


def our_modules(path):
    """The target, source, options and text of each."""
    modules = []
    with subprocess.Popen([*OURS, path], stdout=subprocess.PIPE) as run:
        while arch := run.stdout.readline():
            source, options, size = (run.stdout.readline()[:-1] for _ in range(3))
            modules.append((arch[:-1], source, options, run.stdout.read(int(size))))
    if run.returncode != 0:
        raise subprocess.CalledProcessError(run.returncode, run.args)
    return modules


def their_modules(path):
    # It looks for a thin archive's members in the working folder.
    run = subprocess.run([*THEIRS, path], capture_output=True, cwd=path.parent)
    if b"does not contain device code" not in run.stderr:
        run.check_returncode()
    pieces = TITLE.split(run.stdout)
    modules = []
    for kind, section in zip(pieces[1::2], pieces[2::2], strict=True):
        if kind == b"ptx":
            fields = FIELDS.match(section)
            # It ends each text with a newline of its own.
            modules.append((*fields.groups(b""), section[fields.end() : -1]))
    return modules


class Samples(unittest.TestCase):
    def test_each_packing_gives_back_what_went_in(self):
        text = (ROOT / "tests/binaries/fill.ptx").read_bytes()
        expected = [(arch, b"src/fill.cu", b"-maxrregcount=32", text) for arch in (b"sm_80", b"sm_90a")]
        for name in ("plain", "lz4", "zstd", "concatenated-lz4", "concatenated-zstd", "object", "archive"):
            self.assertEqual(our_modules(ROOT / "tests/fuzz/inputs/binary" / name), expected, name)


@unittest.skipUnless(HAS_JUDGE, "needs nvcc and cuobjdump")
class JudgedByCuobjdump(ProgramTest):
    def build(self, command):
        subprocess.run(shlex.split(command), cwd=self.folder, check=True)

    def check(self, name, count):
        ours = our_modules(self.folder / name)
        self.assertEqual(ours, their_modules(self.folder / name), name)
        self.assertEqual(len(ours), count, name)

    def test_relocatable_code_in_each_kind_of_file(self):
        self.write("k.cu", SOURCE)
        self.write("twice.cu", "__device__ float twice(float x) { return 2 * x; }")
        self.build("nvcc -dc -Xcompiler -fPIC -lineinfo -maxrregcount=40 k.cu")
        self.build("nvcc -dc -Xcompiler -fPIC --no-compress twice.cu -o an_object_with_a_long_name.o")
        objects = "k.o an_object_with_a_long_name.o"
        self.build(f"ar rcs libk.a {objects}")
        self.build(f"ar rcsT thin.a {objects}")
        self.build(f"nvcc {objects} -o linked")
        self.check("k.o", 1)
        # Here the relocatable code comes first in the file, and last in cuobjdump's order.
        self.write("whole.cu", "__global__ void whole() {}")
        self.build("nvcc -c whole.cu")
        self.build("ld -r k.o whole.o -o mixed.o")
        self.check("mixed.o", 2)
        for name in ("libk.a", "thin.a", "linked"):
            self.check(name, 2)

    def test_each_compression_and_kind_of_target(self):
        shutil.copy(ROOT / "tests/binaries/fill.ptx", self.folder)
        self.build("ptxas -arch=sm_80 fill.ptx -o fill.cubin")
        images = " ".join(f"--image3=kind=ptx,sm={sm},file=fill.ptx" for sm in ("80", "90a", "100f"))
        for mode in ("default", "size", "speed", "balance", "none"):
            options = f"--compress-all --compress-mode={mode} --image3=kind=elf,sm=80,file=fill.cubin"
            self.build(f"fatbinary -64 --create={mode}.fatbin {options} {images}")
            self.check(f"{mode}.fatbin", 3)

    def test_a_library_of_the_toolkit(self):
        toolkit = Path(shutil.which("nvcc")).resolve().parents[1]
        library = next(toolkit.glob("lib*/libcudadevrt.a"), None)
        if library is None:
            self.skipTest("the toolkit has no libcudadevrt.a")
        ours = our_modules(library)
        self.assertTrue(ours)
        self.assertEqual(ours, their_modules(library))


def seconds_for(command):
    """On the CPU and on the clock, each the least of three runs."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        usage = os.wait4(process.pid, 0)[2]
        runs.append((usage.ru_utime + usage.ru_stime, time.perf_counter() - start))
    return "{:.3f} s of CPU, {:.3f} s in all".format(*map(min, zip(*runs, strict=True)))


def compare(paths):
    binaries = sorted({path.resolve() for path in paths if path.is_file()})
    total = differing = 0
    for path in binaries:
        ours = our_modules(path)
        is_same = ours == their_modules(path)
        total += len(ours)
        differing += not is_same
        size = sum(len(each[-1]) for each in ours) / 1e6
        print(f"{path.name}: {len(ours)} modules, {size:.1f} MB, {'the same' if is_same else 'DIFFERENT'}", flush=True)
        if ours and "--time" in sys.argv:
            print(f"  ptxkit {seconds_for([*OURS, path])}; cuobjdump {seconds_for([*THEIRS, path])}")
    print(f"{total} modules in {len(binaries)} binaries, of which {differing} differ")
    return differing == 0 and total > 0


if __name__ == "__main__":
    if sys.argv[1:2] in (["--compare"], ["--time"]):
        sys.exit(not compare(map(Path, sys.argv[2:])))
    if not HAS_JUDGE:
        print("skipped: the comparison with cuobjdump needs it and nvcc")
    unittest.main()
