-- Run from the repository's root, with irlens on PATH:
--   nvim --clean --headless --cmd "set rtp+=." -c "luafile editors/nvim/test/run.lua"
local temp_directory = vim.fn.tempname()
vim.fn.mkdir(temp_directory, "p")

local function wait_until(description, condition)
  assert(vim.wait(30000, condition, 20), "timed out waiting for " .. description)
end

local function get_buffer_text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
end

local function assert_contains(haystack, needle)
  assert(haystack:find(needle, 1, true), ("%q is not in:\n%s"):format(needle, haystack))
end

local function open_file(name, lines)
  local path = vim.fs.joinpath(temp_directory, name)
  vim.fn.writefile(lines or vim.fn.readfile("examples/" .. name), path)
  vim.cmd.edit({ vim.fn.fnameescape(path), bang = true })
end

local function open_and_attach(name, lines)
  open_file(name, lines)
  wait_until("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "irlens" }) == 1
  end)
end

local function get_diagnostic_codes()
  return vim.tbl_map(function(diagnostic)
    return diagnostic.code
  end, vim.diagnostic.get(0))
end

--- Runs `command`, and returns the text of the split that it opens. `key` closes the split.
local function capture_split_text(command, key)
  local source_buffer = vim.api.nvim_get_current_buf()
  vim.cmd(command)
  wait_until(command, function()
    return vim.api.nvim_get_current_buf() ~= source_buffer
  end)
  local split_text = get_buffer_text()
  vim.api.nvim_feedkeys(vim.keycode(key or "q"), "x", false)
  assert(vim.api.nvim_get_current_buf() == source_buffer)
  return split_text
end

local tests = {}

function tests.the_quick_fix_makes_the_load_speculatable()
  open_and_attach("guarded-load.ll")
  wait_until("the warning", function()
    return vim.deep_equal(get_diagnostic_codes(), { "speculated-cast-load" })
  end)
  vim.fn.search("%first = load")
  vim.lsp.buf.hover()
  wait_until("the hover", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local hover = vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)
  assert_contains(
    table.concat(vim.api.nvim_buf_get_lines(hover, 0, -1, false)),
    "is not speculatable"
  )
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find("as:", 1, true)
    end,
  })
  wait_until("the warning to clear", function()
    return vim.deep_equal(get_diagnostic_codes(), { "not-in-llvm" })
  end)
  assert_contains(get_buffer_text(), "as:0:1")
  vim.fn.search("%first = load")
  assert_contains(capture_split_text("Irlens explain"), "This load is speculatable")
end

function tests.a_pass_is_previewed_and_then_applied()
  open_and_attach(
    "dead é.ll",
    { "define void @f(i32 %n) {", '  %"é😀" = add i32 %n, 1', "  ret void", "}" }
  )
  local original_text = get_buffer_text()
  assert_contains(capture_split_text("Irlens passes dce"), '\n-  %"é😀" = add i32 %n, 1\n')
  assert(get_buffer_text() == original_text)
  capture_split_text("Irlens passes dce --function", "<CR>")
  assert(get_buffer_text() == "define void @f(i32 %n) {\n  ret void\n}", get_buffer_text())
  assert(vim.deep_equal(vim.fn.getcompletion("Irlens passes sr", "cmdline"), { "sroa" }))
end

function tests.explain_describes_a_diagnostic_code()
  assert_contains(capture_split_text("Irlens explain dead-check"), "FileCheck")
  assert(vim.deep_equal(vim.fn.getcompletion("Irlens explain dead-c", "cmdline"), { "dead-check" }))
end

function tests.fir_attaches_and_is_highlighted()
  open_and_attach("common-block.fir")
  assert(vim.bo.commentstring == "// %s")
  vim.fn.search("= \\zs\\%(hl\\)\\=fir.declare.*storage")
  assert(
    vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name") == "firOperation"
  )
  assert_contains(capture_split_text("Irlens explain"), "bytes")
end

function tests.llvm_is_highlighted()
  open_file(
    "colors.ll",
    { "define void @f(ptr %p) {", "  store i8 0, ptr %p ; CHECK: x", "  ret void", "}" }
  )
  local groups = vim.tbl_map(function(column)
    return vim.fn.synIDattr(vim.fn.synID(2, column, 1), "name")
  end, { 3, 9, 12, 19, 24 })
  assert(
    vim.deep_equal(
      groups,
      { "llvmInstruction", "llvmType", "llvmNumber", "llvmLocal", "llvmDirective" }
    ),
    vim.inspect(groups)
  )
  assert(vim.bo.commentstring == "; %s")
end

function tests.filetype_detection_preserves_other_languages()
  for _, case in ipairs({
    { "empty.ll", {}, "llvm" },
    { "kernel.llir", {}, "llvm" },
    { "bare.ll", { "%t = type { i8 }" }, "llvm" },
    { "scanner.ll", { "%{", "#include <x>", "%}", "%%" }, "lex" },
    { "report.ll", { "proc main() {", "}" }, "lifelines" },
    { "chip.fir", { "FIRRTL version 4.0.0", "circuit Top :" }, "firrtl" },
    { "flang.mlir", { "%0 = fir.alloca i32" }, "fir" },
    { "tensors.mlir", { "%0 = tensor.empty() : tensor<4xf32>" }, "mlir" },
  }) do
    open_file(case[1], case[2])
    assert(vim.bo.filetype == case[3], case[1] .. " is " .. vim.bo.filetype)
  end
end

function tests.llvm_version_setting_selects_the_release()
  open_and_attach("release.llir", { "@g = global i8 0" })
  local client = vim.lsp.get_clients({ bufnr = 0, name = "irlens" })[1]
  for _, case in ipairs({ { 21, "LLVM 21" }, { vim.NIL, "LLVM 22 to 23" } }) do
    local settings = { irlens = { llvmVersion = case[1] } }
    client:notify("workspace/didChangeConfiguration", { settings = settings })
    vim.cmd.checkhealth("irlens")
    assert_contains(get_buffer_text(), "release.llir is checked against " .. case[2])
    vim.cmd("silent only | silent tabonly | enew")
  end
end

function tests.checkhealth_and_help_are_available()
  vim.cmd.checkhealth("irlens")
  assert_contains(get_buffer_text(), "OK irlens 0.")
  vim.cmd.help(":Irlens")
  assert_contains(get_buffer_text(), "*irlens.txt*")
  vim.cmd("silent only | silent tabonly | enew")
end

local passed_count, failed_count = 0, 0
for name, test in vim.spairs(tests) do
  local ok, failure = xpcall(test, debug.traceback)
  io.stdout:write(ok and ("ok " .. name) or ("FAILED " .. name .. "\n" .. failure), "\n")
  passed_count, failed_count = passed_count + (ok and 1 or 0), failed_count + (ok and 0 or 1)
end
io.stdout:write(("%d passed, %d failed\n"):format(passed_count, failed_count))
vim.cmd.cquit({ count = failed_count, bang = true })
