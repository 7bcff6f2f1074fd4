-- Plugin managers put a repository's root on Neovim's runtime path. The plugin is in editors/nvim.
---@type string
local repository_root = vim.fs.dirname(vim.fs.dirname(debug.getinfo(1, "S").source:sub(2)))
local plugin_directory = vim.fs.joinpath(repository_root, "editors", "nvim")
vim.opt.runtimepath:append(plugin_directory)
dofile(vim.fs.joinpath(plugin_directory, "plugin", "irlens.lua"))
