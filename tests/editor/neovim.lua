-- Edits the current buffer through Neovim's own client, and prints what it saw as JSON.
local function wait_for(what, has_happened)
  assert(vim.wait(30000, has_happened, 10), "never saw " .. what)
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local function change_by(what, action)
  local before = vim.b.changedtick
  action()
  wait_for(what, function() return vim.b.changedtick ~= before end)
end

local function ask(method)
  local cursor = vim.api.nvim_win_get_cursor(0)
  local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = cursor[1] - 1, character = cursor[2] } }
  return select(2, next(vim.lsp.buf_request_sync(0, method, place, 30000))).result
end

local function edit()
  local seen = {}
  wait_for("an error", function() return #vim.diagnostic.get(0) > 0 end)
  local error = vim.diagnostic.get(0)[1]
  seen.error = error.message

  vim.api.nvim_win_set_cursor(0, { error.lnum + 1, error.col })
  vim.ui.select = function(actions, _, choose) choose(actions[1], 1) end
  change_by("the quick fix", vim.lsp.buf.code_action)
  wait_for("the error go", function() return #vim.diagnostic.get(0) == 0 end)

  vim.api.nvim_buf_set_lines(0, error.lnum + 1, error.lnum + 1, true, { "    mul.wide.u %at, %count, 4;" })
  vim.api.nvim_win_set_cursor(0, { error.lnum + 2, #"    mul.wide.u" })
  seen.completions = {}
  for _, item in ipairs(ask("textDocument/completion").items) do
    table.insert(seen.completions, item.label)
    if item.label == "u32" then vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), "utf-16") end
  end

  vim.lsp.buf.hover()
  wait_for("a hover", function() return #vim.api.nvim_list_wins() == 2 end)
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.api.nvim_list_wins()[2]), 0, -1, true), "\n")

  vim.fn.search("%count")
  change_by("the rename", function() vim.lsp.buf.rename("%lane") end)
  seen.lines = lines()
  return seen
end

local ok, seen = xpcall(edit, debug.traceback)
io.stdout:write(vim.fn.json_encode(ok and seen or { failure = seen }))
vim.cmd("qall!")
