-- Neovim detects `.ll` as lifelines or lex, and `.fir` as FIRRTL. These rules have a higher
-- priority, and fall through to the built-in ones if the content matches one of those languages.
local M = {}

local MAX_SCANNED_LINES = 300

local LEX_OR_LIFELINES_PATTERNS = {
  "^%%%%",
  "^%%{",
  "^%%top{",
  "^%%option%s",
  "^%s*proc%s+[%w_]+%s*%(",
  "^%s*func%s+[%w_]+%s*%(",
  "@progname",
}
local FIRRTL_PATTERNS = { "^FIRRTL version", "^%s*circuit%s+[%w_$]+%s*:" }
local FIR_OPERATION_PATTERNS = { "%f[%w]fir%.%l", "%f[%w]hlfir%.%l" }

---@param buffer integer?
---@param patterns string[]
---@return boolean
local function has_matching_line(buffer, patterns)
  local lines = buffer
    and vim.api.nvim_buf_is_valid(buffer)
    and vim.api.nvim_buf_get_lines(buffer, 0, MAX_SCANNED_LINES, false)
  return vim.iter(lines or {}):any(function(line)
    return vim.iter(patterns):any(function(pattern)
      return line:find(pattern) ~= nil
    end)
  end)
end

---@param filetype string
---@param patterns string[]
---@param expected_match boolean whether a line must match, or none may
---@return table
local function create_rule(filetype, patterns, expected_match)
  local function detect_filetype(_, buffer)
    return has_matching_line(buffer, patterns) == expected_match and filetype or nil
  end
  return { detect_filetype, { priority = 10 } }
end

function M.register_filetypes()
  vim.filetype.add({
    extension = { hlfir = "fir", llir = "llvm" },
    pattern = {
      [".*%.ll"] = create_rule("llvm", LEX_OR_LIFELINES_PATTERNS, false),
      [".*%.fir"] = create_rule("fir", FIRRTL_PATTERNS, false),
      [".*%.mlir"] = create_rule("fir", FIR_OPERATION_PATTERNS, true),
    },
  })
end

return M
