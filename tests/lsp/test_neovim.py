import json
import os
import subprocess

import pytest

from tests.lsp.programs import documented, installed

SESSION = """
local function wait(done) assert(vim.wait(100000, done, 20), "timed out") end
local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return client:request_sync("textDocument/" .. method, at, 100000, 0).result
end
local seen = {}
for _, file in ipairs({ "a.policy", "b.yaml" }) do
  vim.cmd.edit(file)
  wait(function() return #vim.diagnostic.get(0) > 0 end)
  local problem = vim.diagnostic.get(0)[1]
  local word = vim.api.nvim_buf_get_text(0, problem.lnum, problem.col, problem.end_lnum, problem.end_col, {})[1]
  vim.api.nvim_win_set_cursor(0, { problem.lnum + 1, problem.col })
  local offers = vim.tbl_map(function(item) return item.label end, ask("completion"))
  vim.lsp.buf.code_action({ apply = true })
  wait(function() return #vim.diagnostic.get(0) == 0 end)
  seen[file] = { word = word, offers = offers, hover = ask("hover").contents.value }
  vim.cmd.write()
end
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
"""


def test_the_set_up_in_the_manual_works(project):
    program = installed("nvim", "it is `nvim` on conda-forge")
    private = {f"XDG_{name}_HOME": str(project.folder / name) for name in ("CONFIG", "DATA", "STATE")}

    def nvim(*arguments):
        command = [program, "--headless", "-n", "-i", "NONE", *arguments]
        return subprocess.run(command, cwd=project.folder, env=os.environ | private, capture_output=True, timeout=300)

    if nvim("-u", "NONE", "-c", "if has('nvim-0.11') | quit | else | cquit | endif").returncode:
        pytest.skip("this Neovim is older than 0.11")
    files = {
        "a.policy": "say 「返金😀」 only aftr lookup\r\n",
        "b.yaml": 'rules:\n  - "say \\"😀\\" only aftr lookup"\n',
    }
    for name, text in files.items():
        project.write(name, text)
    done = nvim("-u", project.write("init.lua", documented("init.lua")), "-l", project.write("session.lua", SESSION))
    assert done.returncode == 0, done.stderr
    for name, text in files.items():
        seen = json.loads(project.read("seen.json"))[name]
        assert (seen["word"], seen["offers"]) == ("aftr", ["after", "where"])
        assert "`lookup`" in seen["hover"]
        assert (project.folder / name).read_bytes() == text.replace("aftr", "after").encode()
