"""Neovim, with no display and set up as the manual says, edits a kernel through the server."""

import json
import os
import re
import shutil
import subprocess
import sys
import unittest

from programs import BIN, HEADER, ROOT, ProgramTest, kernel

# Debian 12 has Neovim 0.7, in which the manual's two calls have older spellings.
FOR_OLD_VERSIONS = """
if not vim.lsp.start then
  vim.g.do_filetype_lua = 1
  vim.lsp.start = function(config) vim.lsp.buf_attach_client(0, vim.lsp.start_client(config)) end
end
"""


class Neovim(ProgramTest):
    def test_an_error_its_fix_a_completion_a_hover_and_a_rename(self):
        set_up = re.search(r"```lua\n(.*?)```", (ROOT / "docs/editor.md").read_text(), re.DOTALL)[1]
        self.write("init.lua", FOR_OLD_VERSIONS + set_up)
        self.write("k.ptx", HEADER + kernel("k", ".reg .u32 %count;", ".reg .u64 %at;", "mov.u32 %cuont, %laneid;"))
        shutil.copy(ROOT / "tests/editor/neovim.lua", self.folder)
        result = subprocess.run(
            ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "k.ptx", "-S", "neovim.lua"],
            cwd=self.folder,
            env={"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(self.folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        seen = json.loads(result.stdout)
        self.assertNotIn("failure", seen, result.stderr)
        self.assertIn("did you mean '%count'", seen["error"])
        self.assertEqual(sorted(seen["completions"]), ["s16", "s32", "u16", "u32"])
        self.assertIn("mul.wide.u32 u64, u32, u32", seen["hover"])
        body = (".reg .u32 %lane;", ".reg .u64 %at;", "mov.u32 %lane, %laneid;", "mul.wide.u32 %at, %lane, 4;")
        self.assertEqual(seen["lines"], (HEADER + kernel("k", *body)).splitlines())


if __name__ == "__main__":
    if shutil.which("nvim") is None:
        print("skipped: Neovim was not found")
        sys.exit(77)
    unittest.main()
