"""lint, verify and tokenize."""

import json
import os
import subprocess
from types import SimpleNamespace

import pytest
from samples import HEADER, PROGRAMS, ROOT, SAXPY, run_python

import ptxkit

SCALE = ROOT / "examples/scale.ptx"
OVERRUNS = (
    HEADER
    + """.extern .shared .align 4 .b8 tile[];
.visible .entry k() {
    .reg .u32 %at, %tile;
    mov.u32 %at, %tid.x;
    mov.u32 %tile, tile;
    mad.lo.u32 %at, %at, 4, %tile;
    st.shared.u32 [%at], 0;
}"""
)


def as_triton(text, shared):
    return SimpleNamespace(
        asm={"ptx": text}, metadata=SimpleNamespace(name="k", num_warps=4, num_ctas=1, shared=shared)
    )


def without_defaults(finding):
    fields = {name: value for name, value in vars(finding).items() if value}
    return fields | ({"notes": list(map(without_defaults, finding.notes))} if "notes" in fields else {})


def test_a_finding_has_the_fields_of_the_json():
    command = [PROGRAMS / "ptxlint", "--format=json", "--ptxas=off", SCALE]
    [wanted] = json.loads(subprocess.run(command, capture_output=True).stdout)["diagnostics"]
    for source in (SCALE, str(SCALE), SCALE.read_text(), SCALE.read_bytes()):
        [found] = ptxkit.lint(source, use_ptxas=False, name=str(SCALE))
        assert without_defaults(found) == wanted
    assert str(found).startswith(f"{SCALE}:{found.line}:{found.column}: warning[double-precision-use]: ")


@pytest.mark.parametrize("source", [SCALE, SCALE.read_text()], ids=["path", "text"])
def test_levels_and_gpus_apply(source):
    assert [each.severity for each in ptxkit.lint(source, levels={"warnings": "deny"})] == ["error"]
    assert ptxkit.lint(source, levels={"warnings": "deny", "double-precision-use": "allow"}) == []
    assert [each.rule for each in ptxkit.lint(source, arch="sm_50")] == ["invalid-ptx"]
    for wrong, words in [
        ({"levels": {"no-such": "deny"}}, "no-such"),
        ({"levels": {"all": "x"}}, "'x'"),
        ({"arch": "h100"}, "h100"),
    ]:
        with pytest.raises(ptxkit.Error, match=words):
            ptxkit.lint(source, **wrong)


def test_a_path_has_its_configuration(tmp_path):
    (tmp_path / "-a b.ptx").write_text(SCALE.read_text())
    (tmp_path / "ptxlint.toml").write_text('[rules]\ndouble-precision-use = "deny"\n')
    assert [each.severity for each in ptxkit.lint(tmp_path)] == ["error"]


def test_bad_sources_are_named():
    for call in (ptxkit.lint, ptxkit.verify, ptxkit.tokenize):
        with pytest.raises(ptxkit.Error, match="missing.ptx"):
            call("no/missing.ptx")
        with pytest.raises(TypeError, match="not int"):
            call(3)
    for text in ("", "garbage", ".version 7.0", "\0\xff", b"\xff\xfe", "\udcff"):
        assert ptxkit.lint(text)[0].rule == "invalid-ptx"


def test_verify_raises_with_its_diagnostics():
    module = ptxkit.verify(SCALE)
    assert [each.rule for each in module.diagnostics] == ["double-precision-use"]
    assert module.hash == ptxkit.verify("// More.\n" + module.text).hash != ptxkit.verify(SAXPY).hash
    with pytest.raises(ptxkit.VerifyError, match="mine failed verification") as caught:
        ptxkit.verify(HEADER + ".entry k() { mov.u32 %r, 0; }", name="mine")
    assert [(each.rule, each.line) for each in caught.value.diagnostics] == [("invalid-ptx", 4)]


def test_tokens_are_those_of_the_command():
    output = subprocess.run([PROGRAMS / "ptxkit", "tokenize", "--format=json", SAXPY], capture_output=True).stdout
    assert [token._asdict() for token in ptxkit.tokenize(SAXPY)] == json.loads(output)
    assert [token.kind for token in ptxkit.tokenize("add `")] == ["Identifier", "Invalid"]


def test_a_triton_kernel_brings_its_launch_shape():
    assert ptxkit.lint(OVERRUNS) == ptxkit.lint(as_triton(OVERRUNS, 512)) == []
    assert [(each.rule, each.file) for each in ptxkit.lint(as_triton(OVERRUNS, 256))] == [
        ("out-of-bounds-access", "k.ptx")
    ]
    ptxkit.Device.cpu().load(ptxkit.verify(as_triton(OVERRUNS, 512))).kernel("k").launch(block=128)


def test_the_ptxas_of_nvidias_wheel_is_found(tmp_path, monkeypatch):
    ptxas = tmp_path / "nvidia/cu13/bin/ptxas"
    ptxas.parent.mkdir(parents=True)
    ptxas.write_text('#!/bin/sh\necho "the packaged one" >&2\nexit 3\n')
    ptxas.chmod(0o755)
    monkeypatch.syspath_prepend(tmp_path)
    for source in (SAXPY.read_text(), SAXPY):
        try:
            found = str(ptxkit.lint(source))
        except ptxkit.Error as error:
            found = str(error.diagnostics)
        assert "the packaged one" in found
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}")
    script = (
        "import sys, ptxkit._programs as p; sys.argv[1:] = ['exec', '--', 'printenv', 'PTXKIT_CUDA_BIN']; p.ptxkit()"
    )
    assert run_python(script) == f"{ptxas.parent}\n"


def test_importing_needs_neither_numpy_nor_pytorch():
    assert run_python("import sys, ptxkit; print({'numpy', 'torch'} & set(sys.modules))") == "set()\n"
