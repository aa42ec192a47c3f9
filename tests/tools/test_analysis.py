"""The rules find a fault in a large function as they do in a small one, or say that they gave up."""

import unittest

from programs import ProgramTest

NOTE = "incomplete-analysis"
RACE = "shared-memory-race"


def each(pattern, numbers):
    return [pattern.format(at, next=at + 1) for at in numbers]


def module(*lines, block=".reqntid 256", before=""):
    """%t is the thread's index, %a the address of its word of `tile`, and %n a parameter."""
    body = "\n".join(lines)
    return f""".version 8.0
.target sm_90a
.address_size 64
{before}
.visible .entry k(.param .u64 out, .param .u32 n) {block} {{
.shared .align 1024 .b8 tile[200000];
.reg .b32 %t, %n, %s, %a, %b, %v, %w, %r<5000>; .reg .b64 %out, %d; .reg .pred %q, %p<5000>;
ld.param.u64 %out, [out]; ld.param.u32 %n, [n];
mov.u32 %t, %tid.x; mov.u32 %s, tile; mad.lo.u32 %a, %t, 4, %s; mov.u32 %v, %t;
{body}
}}
"""


def update(address):
    return f"st.shared.u32 [{address}], %v; ld.shared.u32 %w, [{address}]; add.u32 %v, %v, %w;"


def nest(depth):
    heads = each("mov.u32 %r{0}, 0; L{0}: st.shared.u32 [%a], %v;", range(depth))
    return heads + each("add.u32 %r{0}, %r{0}, 1; setp.lt.u32 %q, %r{0}, %n; @%q bra L{0};", reversed(range(depth)))


def exits(count):
    return each("setp.eq.u32 %p{0}, %n, {0}; @%p{0} ret;", range(count))


def switch(count, default):
    tests = each("setp.eq.u32 %q, %n, {0}; @%q bra L{0};", range(count))
    arms = each("L{0}: mov.u32 %b, {0}; bra end;", range(count))
    return [*tests, f"{default} bra end;", *arms, "end: st.global.u32 [%out], %b; // fault"]


def counted_loop(trips):
    return [
        "mov.u32 %b, 0; again: ld.shared.u32 %w, [%a];",
        f"add.u32 %b, %b, 1; setp.lt.u32 %q, %b, {trips}; @%q bra again;",
    ]


WGMMA = "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {{%r{0}, %r{next}}}, %out, %out, 0, 1, 1, 0, 0;"


class AnalysisTest(ProgramTest):
    def found(self, text, *arguments, status=0):
        return self.diagnostics(*arguments, self.write("k.ptx", text), status=status)

    def assert_finds(self, rule, text):
        """It is found on the lines that say `// fault`, and nothing else is reported."""
        marked = [(rule, at) for at, line in enumerate(text.splitlines(), 1) if line.endswith("// fault")]
        self.assertEqual([(one["rule"], one["line"]) for one in self.found(text)], marked)

    def assert_quiet(self, text):
        self.assertEqual(self.found(text), [])


class LargeFunctions(AnalysisTest):
    def test_a_race_among_thousands_of_accesses(self):
        """Each thread keeps to its own words, but for one load."""
        swizzle = "xor.b32 %b, %t, {0}; and.b32 %b, %b, 63; mad.lo.u32 %b, %t, 64, %b; mad.lo.u32 %b, %b, 4, %s; "
        layouts = {
            "columns": ("", [update(f"%a+{at % 150 * 1024}") for at in range(3000)]),
            "rows": ("mad.lo.u32 %b, %t, 600, %s;", [update(f"%b+{at % 150 * 4}") for at in range(3000)]),
            "swizzled": ("", [swizzle.format(at % 64) + update("%b") for at in range(3000)]),
        }
        for name, (start, lines) in layouts.items():
            self.assert_quiet(module(start, *lines))
            for at in (0, 80, 1500, 3000):
                with self.subTest(name, at=at):
                    store, load = "st.shared.u32 [%a+190000], %t;", "ld.shared.u32 %w, [%a+190128];"
                    self.assert_finds(RACE, module(start, *lines[:at], store, *lines[at:], load + " // fault"))
                    self.assert_quiet(module(start, *lines[:at], store, *lines[at:], "bar.sync 0;", load))
            with self.subTest(name):
                self.assert_finds(RACE, module(start, *lines, "ld.shared.u32 %w, [%s+3000]; // fault"))

    def test_a_race_among_thousands_of_different_addresses(self):
        stores = each("st.shared.u8 [%b+{0}], %t;", range(3000))
        load = "ld.shared.u8 %w, [%b+7500]; // fault"
        self.assert_finds(RACE, module("mad.lo.u32 %b, %t, 6000, %s;", *stores, load, block=".reqntid 32"))

    def test_a_race_after_thousands_of_exchanges_within_warps(self):
        start = "xor.b32 %b, %t, 1; mad.lo.u32 %b, %b, 4, %s;"
        exchange = "st.shared.u32 [%a], %v; bar.warp.sync -1; ld.shared.u32 %v, [%b]; bar.warp.sync -1;"
        self.assert_quiet(module(start, *[exchange] * 2000))
        self.assert_finds(RACE, module(start, *[exchange] * 2000, "ld.shared.u32 %w, [%a+128]; // fault"))

    def test_a_race_whose_idle_threads_have_far_addresses(self):
        start = "setp.lt.u32 %q, %t, 4; mad.lo.u32 %b, %t, 16384, %s; @%q st.shared.u32 [%b], %t;"
        self.assert_finds(RACE, module(start, "@%q ld.shared.u32 %w, [%b+16384]; // fault"))

    def test_each_of_many_copies_stays_pending(self):
        copies = each("cp.async.ca.shared.global [%a+{0}], [%out], 4;", range(0, 190 * 1024, 1024))
        for at in (0, 80, 189):
            load = f"ld.shared.u32 %w, [%a+{at * 1024}]; // fault"
            self.assert_finds("missing-async-wait", module(*copies, load, "cp.async.wait_all;"))

    def test_each_of_many_wgmmas_stays_pending(self):
        lines = ["wgmma.fence.sync.aligned;", *each(WGMMA, range(0, 200, 2)), "st.global.u32 [%out], %r0; // fault"]
        self.assert_finds("missing-async-wait", module(*lines))

    def test_a_register_that_one_of_many_arms_leaves_unset(self):
        self.assert_finds("uninitialized-register", module(*switch(12, "")))
        self.assert_quiet(module(*switch(12, "mov.u32 %b, 0;")))

    def test_a_test_that_was_made_long_ago(self):
        self.assert_quiet(module(*exits(40), "@%p0 st.shared.u32 [%s+200000], 0;"))
        self.assert_finds("out-of-bounds-access", module(*exits(40), "@!%p0 st.shared.u32 [%s+200000], 0; // fault"))

    def test_a_race_across_many_tests(self):
        lines = ["st.shared.u32 [%a], %t;", *exits(40), "ld.shared.u32 %w, [%a+4]; // fault"]
        self.assert_finds(RACE, module(*lines))

    def test_an_address_that_takes_many_trips_to_arrive(self):
        shifts = each("mov.u32 %r{0}, %r{next};", range(12))
        start = [*each("mov.u32 %r{0}, %s;", range(12)), "add.u32 %r12, %s, 200000; mov.u32 %b, 0;"]
        loop = ["again: st.shared.u32 [%r0], 0; // fault", *shifts, "add.u32 %b, %b, 1; setp.lt.u32 %q, %b, 13;"]
        self.assert_finds("out-of-bounds-access", module(*start, *loop, "@%q bra again;"))

    def test_a_barrier_far_into_a_callee(self):
        callee = ".func wait() { .reg .u32 %x; " + "mov.u32 %x, 1; " * 100 + "bar.sync 0; }"
        lines = ["setp.lt.u32 %q, %t, 16;", "@%q call wait; // fault", "bar.sync 0;"]
        self.assert_finds("divergent-barrier", module(*lines, before=callee, block=".reqntid 64"))

    def test_a_constant_at_the_end_of_many_copies(self):
        copies = each("mov.u64 %c{next}, %c{0};", range(100))
        self.assert_quiet(module(".reg .u64 %c<101>; mov.u64 %c0, 16;", *copies, "alloca.u64 %d, %c100;"))


class Notes(AnalysisTest):
    def test_each_limit_gives_one_note(self):
        live = each("ld.global.u32 %r{0}, [%out];", range(2000))
        live += ["setp.eq.u32 %q, %n, 0;", *each("@%q bra L{0}; L{0}:", range(2000))]
        live += each("st.global.u32 [%out], %r{0};", range(2000))
        conjunction = ["setp.ne.u32 %q, %n, 0;", *each("setp.ne.and.u32 %q, %n, {next}, %q;", range(40)), "@%q ret;"]
        chain = ["mov.u32 %b, %n;", *["add.u32 %b, %b, 1;"] * 300, "setp.eq.u32 %p0, %b, 0; setp.eq.u32 %p1, %n, 0;"]
        tables = each("xor.b32 %b, %t, {0}; mad.lo.u32 %b, %b, 4, %s; ld.shared.u32 %w, [%b];", range(1024))
        rows = ["mad.lo.u32 %b, %t, 6000, %s;", *each("st.shared.u8 [%b+{0}], %t;", range(6000))]
        arm = "ld.volatile.global.u32 %w, [%out]; setp.eq.u32 %q, %w, 0; @%q bra L{0}; bar.sync 0; ret; L{0}:"
        for reason, text in [
            ("nested too deeply", module(*nest(1000))),
            ("too many trips", module(*counted_loop(100_000))),
            ("differ from thread to thread", module(*tables, block=".reqntid 1024")),
            ("too many conditions", module("st.shared.u32 [%a], %t;", *exits(300), "ld.shared.u32 %w, [%a+4];")),
            ("combines too many tests", module(*conjunction)),
            ("are under conditions", module(*each(arm, range(70)))),
            ("accesses to shared memory", module(*rows, block=".reqntid 32")),
            ("wgmmas are in flight", module(*[WGMMA.format(0, next=1) + " wgmma.commit_group.sync.aligned;"] * 20_000)),
            ("written under too many", module(*switch(100, ""))),
            ("computed from too many", module(*chain, "@%p0 mov.u32 %w, 1; @%p1 st.global.u32 [%out], %w;")),
            ("too many registers are live", module(*live)),
            ("too intricate", module(".local .u32 own; st.local.u32 [own], 1;", *nest(20))),
        ]:
            with self.subTest(reason):
                notes = [one for one in self.found(text) if reason in one["message"]]
                self.assertEqual([(one["rule"], one["severity"]) for one in notes], [(NOTE, "note")])

    def test_only_its_own_name_makes_it_an_error(self):
        text = module(*counted_loop(100_000))
        for name, status in [("warnings", 0), ("all", 0), (NOTE, 1)]:
            self.assertEqual(
                [one["rule"] for one in self.found(text, "-D", name, "-A", "unused-value", status=status)], [NOTE]
            )

    def test_a_baseline_neither_records_it_nor_fails_on_it(self):
        self.ptxlint("--write-baseline", "known.json", self.write("k.ptx", module(*counted_loop(100_000))), status=0)
        self.assertNotIn(NOTE, (self.folder / "known.json").read_text())
        self.ptxlint("--baseline", "known.json", "-D", "warnings", "k.ptx", status=0)

    def test_it_speaks_only_for_the_rules_that_are_on(self):
        text = module(*counted_loop(100_000))
        self.assertEqual(self.found(text, "-A", "all", "-W", NOTE, "-W", "register-spills"), [])
        only_races = ("-A", "all", "-W", NOTE, "-W", RACE)
        self.assertRegex(self.found(text, *only_races)[0]["help"], f"^{RACE} may miss")
        allowed = module(*counted_loop(100_000), before=f"// ptxlint: allow({RACE})")
        self.assertEqual(self.found(allowed, *only_races), [])

    def test_findings_that_are_not_shown(self):
        stores = ["st.shared.u32 [%s+200000], 0;"] * 9
        self.assertEqual([one["rule"] for one in self.found(module(*stores[:8]))].count(NOTE), 0)
        self.assertIn("more findings of out-of-bounds-access than the 8", self.found(module(*stores))[0]["message"])
        self.found(module(*stores, stores[0] + " // ptxlint: deny(out-of-bounds-access)"), status=1)


if __name__ == "__main__":
    unittest.main()
