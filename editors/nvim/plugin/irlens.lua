if vim.g.loaded_irlens or vim.fn.has("nvim-0.11") == 0 then
  return
end
vim.g.loaded_irlens = true

require("irlens.filetype").register_filetypes()
vim.lsp.enable("irlens")

vim.api.nvim_create_user_command("Irlens", function(command)
  require("irlens.commands").run_subcommand(command.fargs, command.bang)
end, {
  nargs = "+",
  bang = true,
  desc = "Run passes, or explain a line or a diagnostic code",
  complete = function(prefix, line)
    return require("irlens.commands").complete_argument(prefix, line)
  end,
})
