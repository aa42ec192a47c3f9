"""`ptxkit op` and `ptxkit bench`."""

import json
import struct
import unittest

from programs import NO_GPU, ROOT, STANDIN, ProgramTest, npy

CODES = {"<f4": "f", "<i4": "i", "<i8": "q"}


def tensor(code, shape, values):
    return npy(code, shape, struct.pack(f"<{len(values)}{CODES[code]}", *values))


def integers(*values):
    return tensor("<i4", (len(values),), values)


def zeros(*shape):
    count = 1
    for size in shape:
        count *= size
    return npy("<f4", shape, bytes(4 * count))


HASH = {
    "tokens": integers(3, 4),
    "cu_seqlens": integers(0, 2),
    "multipliers": tensor("<i8", (1, 2), [5, 7]),
    "sizes": tensor("<i4", (1, 1, 1), [11]),
    "offsets": tensor("<i4", (1, 1, 1), [100]),
}
DECODE = {
    **dict.fromkeys(["x", "b", "c", "k_state", "v_state"], zeros(2, 1, 64)),
    **dict.fromkeys(["dt", "adt", "trap"], zeros(2, 1)),
    **dict.fromkeys(["b_bias", "c_bias"], zeros(1, 64)),
    "theta": zeros(2, 16),
    "ssm_state": zeros(2, 1, 64, 64),
    "angle_state": zeros(2, 1, 16),
}


class Operations(ProgramTest):
    def op(self, name, tensors, scalars, status, out="out"):
        for old in self.folder.glob("in/*"):
            old.unlink()
        for tensor_name, contents in tensors.items():
            self.write(f"in/{tensor_name}.npy", contents)
        if scalars is not None:
            self.write("in/params.json", scalars if isinstance(scalars, str) else json.dumps(scalars))
        call = ["op", name, "--in", "in", "--out", out, "--device", "cpu"]
        return self.run_program("ptxkit", *call, status=status).stderr

    def result(self, name):
        return (self.folder / f"out/{name}.npy").read_bytes()

    def test_results_are_written_by_name(self):
        self.assertEqual(self.op("engram_hash", HASH, {"pad_id": 2e0}, 0), "")
        self.assertEqual(self.result("indices")[-8:], struct.pack("<2i", (15 ^ 14) % 11 + 100, (20 ^ 21) % 11 + 100))
        self.op("decode_siso", DECODE, None, 0)
        written = {path.stem for path in self.folder.glob("out/*")}
        self.assertEqual(written, {"indices", "y", "ssm_state", "angle_state", "k_state", "v_state"})

    def test_no_input_is_replaced(self):
        self.assertIn("one of the inputs", self.op("decode_siso", DECODE, None, 2, out="in"))
        self.assertEqual({path.stem: path.read_bytes() for path in self.folder.glob("in/*")}, DECODE)

    def test_bf16_travels_as_f32(self):
        lookup = {"indices": tensor("<i4", (1, 1), [0]), "table": tensor("<f4", (1, 8), [1.5] * 8)}
        self.op("engram_lookup", lookup, {}, 0)
        self.assertEqual(self.result("out")[-32:], struct.pack("<f", 1.5) * 8)
        self.op("engram_lookup", lookup | {"table": npy("<V2", (1, 8), b"\x20\x40" * 8)}, {}, 0)
        self.assertEqual(self.result("out")[-32:], struct.pack("<f", 2.5) * 8)
        inexact = lookup | {"table": tensor("<f4", (1, 8), [0.1] * 8)}
        self.assertIn("table must hold bf16 values, but element 0 is 0.1", self.op("engram_lookup", inexact, {}, 2))

    def test_what_is_not_used_draws_a_warning(self):
        said = self.op("engram_hash", HASH | {"histroy": integers(1)}, {"pad_id": 2, "seed": 1}, 0)
        self.assertIn("does not use 'histroy.npy'", said)
        self.assertIn("does not use 'seed'", said)

    def test_wrong_tensors_are_named(self):
        for change, message in [
            ({"cu_seqlens": integers(0, 3)}, "cu_seqlens must start at 0 and end at T = 2"),
            ({"cu_seqlens": integers(0, 2, 1, 2)}, "cu_seqlens falls from 2 to 1 at element 2"),
            ({"tokens": integers(3, -1)}, "element 1 of tokens is -1"),
            ({"token_map": integers(0, 0, 0, 0)}, "element 1 of tokens is 4, but must be at most 3"),
            ({"token_map": integers(*[0] * 5), "history": tensor("<i4", (1, 1), [5])}, "element 0 of history is 5"),
            ({"multipliers": tensor("<i8", (1, 2), [5, 2**61])}, "element 1 of multipliers"),
            ({"sizes": tensor("<i4", (1, 1, 1), [0])}, "element 0 of sizes is 0"),
            ({"sizes": tensor("<i4", (1, 1, 1), [2**31 - 1])}, "table 0 ends past row 2^31"),
            ({"sizes": integers(11)}, "sizes is [1], but must be [L = 1, n - 1 = 1, K]"),
            ({"tokens": zeros(2)}, "tokens is [2]f32, but must be of type s32"),
            ({"tokens": zeros(1, 1, 1, 1, 2)}, "tokens has 5 axes"),
        ]:
            self.assertIn(message, self.op("engram_hash", HASH | change, {"pad_id": 2}, 2))
        self.assertIn("no tokens.npy", self.op("engram_hash", {}, {}, 2))
        self.assertIn("state 1 twice", self.op("decode_siso", DECODE | {"slots": integers(1, 1)}, {}, 2))
        self.assertIn("slots is 2", self.op("decode_siso", DECODE | {"slots": integers(-1, 2)}, {}, 2))
        self.assertFalse((self.folder / "out").exists())

    def test_wrong_scalars_and_names_are_explained(self):
        for scalars, message in [
            ({}, "'pad_id' is missing: give it in params.json"),
            (None, "'pad_id' is missing: give it in params.json"),
            ('{"pad_id": 1, "pad_id": 2}', "has 'pad_id' twice"),
            ({"pad_id": 1.5}, "must be a whole number"),
            ({"pad_id": "2"}, "must be a flat object of numbers, but 'pad_id' is"),
            ("[" * 100_000, "must be a flat object of numbers"),
        ]:
            self.assertIn(message, self.op("engram_hash", HASH, scalars, 2))
        self.assertIn("did you mean 'mhc_pre'", self.op("mhc_pr", {}, {}, 2))

    def test_bench_derives_its_figures_from_the_events(self):
        # The stand-in says that everything takes 2 ms.
        table = self.run_program("ptxkit", "bench", "sinkhorn_fused", status=0, **STANDIN).stdout
        self.assertIn("| `sinkhorn_fused` | T=1048576 iters=20 | 2000.0 | 67 | 67 | 100% | 40.1 | 2% |", table)
        self.run_program("ptxkit", "bench", status=2, **NO_GPU)

    def bench(self, *flags, status, **environment):
        output = self.run_program("ptxkit", "bench", "--json", *flags, status=status, **environment).stdout
        return json.loads(output)["results"]

    def test_bench_times_ampere_only_where_its_kernels_differ(self):
        results = self.bench("mhc_pre", "mhc_post", "--compare", "--sizes", "T=8 C=128", status=0, **STANDIN)
        self.assertEqual([round(result["seconds"], 6) for result in results], [0.002, 0.002])
        self.assertEqual(["ampere_seconds" in result for result in results], [True, False])

    def test_bench_checks_each_variant_of_a_sweep(self):
        flags = ["--device", "cpu", "--source", ROOT / "ptx", "--sizes", "T=150 S=1 H=2 N=64 A=16 C=64"]
        results = self.bench("ssd_exp_trap", "mhc_post", *flags, "--sweep", "VALUE_STAGES=1,3", status=0)
        self.assertEqual([result["settings"] for result in results], [{"VALUE_STAGES": "1"}, {"VALUE_STAGES": "3"}])
        (wrong,) = self.bench("ssd_exp_trap", *flags, "--sweep", "LOG2_E=1.0", status=1)
        self.assertIn("is wrong: its relative L2 error is", wrong["error"])
        (refused, right) = self.bench("ssd_exp_trap", *flags, "--sweep", "MOVER_REGISTERS=200,40", status=1)
        self.assertEqual(("error" in refused, "error" in right), (True, False))
        for sweep, message in [("NOWHERE=1", "no kernel that ran has"), ("STAGES", "takes NAME=A,B,C")]:
            self.assertIn(
                message, self.run_program("ptxkit", "bench", "mhc_post", *flags, "--sweep", sweep, status=2).stderr
            )
        self.assertIn("needs --source", self.run_program("ptxkit", "bench", "--sweep", "A=1", status=2).stderr)
        self.assertIn("as in T=64", self.run_program("ptxkit", "bench", "--sizes", "T=x", status=2).stderr)

    def test_bench_ends_a_case_at_its_limit_and_goes_on(self):
        flags = ["--device", "cpu", "--timeout", "1", "--sizes", "T=4096 iters=100000 C=64"]
        (slow, quick) = self.bench("sinkhorn_fused", "mhc_post", *flags, status=1)
        self.assertIn("timed out", slow["error"])
        self.assertNotIn("error", quick)


if __name__ == "__main__":
    unittest.main()
