-- `:checkhealth irlens`.
local M = {}

local REQUEST_TIMEOUT_MS = 2000

---@param client vim.lsp.Client
---@param buffer integer
local function report_releases(client, buffer)
  local parameters = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  ---@diagnostic disable-next-line: param-type-mismatch
  local response = client:request_sync("irlens/status", parameters, REQUEST_TIMEOUT_MS, buffer)
  local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":~:.")
  if response and response.result then
    vim.health.info(("%s is checked against LLVM %s"):format(name, response.result.llvmVersions))
  else
    vim.health.warn(("the server did not report the LLVM releases of %s"):format(name))
  end
end

function M.check()
  vim.health.start("irlens")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("irlens needs Neovim 0.11 or later")
  end
  local server_path = require("irlens.commands").get_server_path()
  if vim.fn.executable(server_path) == 0 then
    return vim.health.error(
      ("`%s` is not on PATH"):format(server_path),
      "Run `cargo install --locked --path server` in irlens's repository"
    )
  end
  local version = vim.system({ server_path, "--version" }, { text = true }):wait().stdout or ""
  vim.health.ok(("%s at %s"):format(vim.trim(version), vim.fn.exepath(server_path)))
  local buffer_count = 0
  for _, client in ipairs(vim.lsp.get_clients({ name = "irlens" })) do
    for buffer in vim.spairs(client.attached_buffers) do
      buffer_count = buffer_count + 1
      report_releases(client, buffer)
    end
  end
  vim.health.info(("buffers attached: %d"):format(buffer_count))
end

return M
