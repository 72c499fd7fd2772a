-- Where the cursor is, in the current window.
local M = {}

--- Row and byte column, from 0.
function M.position()
  return vim.fn.line('.') - 1, vim.fn.col('.') - 1
end

function M.text_before()
  return vim.api.nvim_get_current_line():sub(1, vim.fn.col('.') - 1)
end

function M.text_after()
  return vim.api.nvim_get_current_line():sub(vim.fn.col('.'))
end

function M.is_inserting()
  return vim.fn.mode() == 'i'
end

--- A value that is another once the text, the place or the mode has changed.
function M.moment()
  return table.concat({ vim.api.nvim_get_current_buf(), vim.b.changedtick, vim.fn.mode(), M.position() }, ' ')
end

return M
