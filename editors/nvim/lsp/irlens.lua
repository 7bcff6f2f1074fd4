---@type vim.lsp.Config
return {
  cmd = { "irlens", "server" },
  filetypes = { "llvm", "fir" },
  root_markers = { ".git" },
}
