-- `:Irlens`.
local M = {}

---@class irlens.TransformResult
---@field edits lsp.TextEdit[]
---@field diff string
---@field notes string[]

---@param message string
---@param level integer?
local function notify_user(message, level)
  vim.notify("irlens: " .. message, level)
end

---@return vim.lsp.Client?
local function get_attached_client()
  return vim.lsp.get_clients({ bufnr = 0, name = "irlens" })[1]
end

--- Opens text in a split that `q` closes.
---@param text string
---@param filetype string
---@return integer buffer
local function open_scratch_split(text, filetype)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(
    buffer,
    0,
    -1,
    false,
    vim.split(text:gsub("\r\n", "\n"), "\n", { trimempty = true })
  )
  vim.bo[buffer].filetype = filetype
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  vim.api.nvim_open_win(buffer, true, { split = "below" })
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer })
  return buffer
end

--- Sends `method` for the cursor position. Calls `on_result`, or reports the error.
---@param method string
---@param build_parameters fun(parameters: table): table
---@param on_result fun(result: any, client: vim.lsp.Client)
local function send_cursor_request(method, build_parameters, on_result)
  local client = get_attached_client()
  if not client then
    return notify_user(
      "no server is attached to this buffer; see :checkhealth irlens",
      vim.log.levels.ERROR
    )
  end
  local parameters = build_parameters(vim.lsp.util.make_position_params(0, client.offset_encoding))
  client:request(method, parameters, function(response_error, result)
    if response_error then
      return notify_user(response_error.message, vim.log.levels.ERROR)
    end
    on_result(result, client)
  end, 0)
end

--- Runs passes on the file, or with `--function` on the function at the cursor.
---@param arguments string[]
---@param skip_preview boolean whether to apply the edits without showing the diff
local function run_passes(arguments, skip_preview)
  local buffer, changedtick_before = vim.api.nvim_get_current_buf(), vim.b.changedtick
  local names = vim.split(table.concat(arguments, ","), ",", { trimempty = true })
  send_cursor_request("irlens/transform", function(cursor_parameters)
    return {
      textDocument = cursor_parameters.textDocument,
      position = vim.list_contains(names, "--function") and cursor_parameters.position or nil,
      assumeSameObject = vim.list_contains(names, "--assume-same-object"),
      passes = vim.tbl_filter(function(name)
        return name ~= "--function" and name ~= "--assume-same-object"
      end, names),
    }
  end, function(result, client)
    ---@cast result irlens.TransformResult
    local function apply_edits()
      if vim.b[buffer].changedtick ~= changedtick_before then
        return notify_user(
          "the buffer changed after the request, so nothing was applied",
          vim.log.levels.ERROR
        )
      end
      vim.lsp.util.apply_text_edits(result.edits, buffer, client.offset_encoding)
    end
    if #result.notes > 0 then
      notify_user(table.concat(result.notes, "\n"))
    end
    if #result.edits == 0 then
      return notify_user("nothing to change")
    elseif skip_preview then
      return apply_edits()
    end
    local preview = open_scratch_split(result.diff, "diff")
    vim.wo[0][0].winbar = "<Enter> applies this, q discards it"
    vim.keymap.set("n", "<CR>", function()
      vim.cmd.close()
      apply_edits()
    end, { buffer = preview })
  end)
end

--- Shows the hover at the cursor in a split, or describes a diagnostic code.
---@param arguments string[]
local function show_explanation(arguments)
  if arguments[1] then
    local process = vim
      .system({ M.get_server_path(), "explain", "--", arguments[1] }, { text = true })
      :wait()
    return process.code == 0 and open_scratch_split(process.stdout, "markdown")
      or notify_user(vim.trim(process.stderr), vim.log.levels.ERROR)
  end
  send_cursor_request("textDocument/hover", function(cursor_parameters)
    cursor_parameters.position.character =
      math.max(cursor_parameters.position.character, #vim.api.nvim_get_current_line():match("^%s*"))
    return cursor_parameters
  end, function(hover)
    if hover then
      open_scratch_split(hover.contents.value, "markdown")
    else
      notify_user("there is nothing to explain here")
    end
  end)
end

---@return string[]
local function list_pass_completions()
  local client = get_attached_client()
  local parameters = { textDocument = vim.lsp.util.make_text_document_params() }
  ---@diagnostic disable-next-line: param-type-mismatch -- Neovim types only the standard methods.
  local response = client and client:request_sync("irlens/passes", parameters)
  local names = vim.tbl_map(function(pass)
    return pass.name
  end, response and response.result or {})
  return vim.list_extend(names, { "--function", "--assume-same-object" })
end

---@return string[]
local function list_code_completions()
  local listing = vim.system({ M.get_server_path(), "explain" }, { text = true }):wait().stdout
  return vim.iter(("\n" .. listing):gmatch("\n(%S+)")):totable()
end

---@type table<string, { run: fun(arguments: string[], bang: boolean), list_completions: fun(): string[] }>
local SUBCOMMANDS = {
  passes = { run = run_passes, list_completions = list_pass_completions },
  explain = { run = show_explanation, list_completions = list_code_completions },
}

--- Returns the executable in the server's LSP configuration.
---@return string
function M.get_server_path()
  local command = vim.lsp.config.irlens.cmd
  return type(command) == "table" and command[1] or "irlens"
end

---@param arguments string[]
---@param bang boolean
function M.run_subcommand(arguments, bang)
  local subcommand = SUBCOMMANDS[arguments[1]]
  if not subcommand then
    return notify_user(
      "use `:Irlens passes NAME...` or `:Irlens explain [CODE]`",
      vim.log.levels.ERROR
    )
  end
  subcommand.run(vim.list_slice(arguments, 2), bang)
end

---@param prefix string the argument being typed
---@param line string
---@return string[]
function M.complete_argument(prefix, line)
  local subcommand = SUBCOMMANDS[line:match("^%S+%s+(%S+)%s")]
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, prefix)
  end, subcommand and subcommand.list_completions() or { "explain", "passes" })
end

return M
