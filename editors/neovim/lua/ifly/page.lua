-- Read-only text in a split; `q` closes it.
local M = {}

function M.write(buffer, text)
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, '\n', { plain = true }))
    vim.bo[buffer].modifiable = false
  end
end

---@return integer buffer
function M.open(title, text, filetype)
  local name = '[ifly ' .. title .. ']'
  for _, earlier in ipairs(vim.api.nvim_list_bufs()) do
    if vim.b[earlier].ifly_page == title then
      vim.api.nvim_buf_delete(earlier, { force = true })
    end
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.b[buffer].ifly_page = title
  vim.bo[buffer].bufhidden = 'wipe'
  M.write(buffer, text)
  vim.api.nvim_open_win(buffer, true, { split = vim.o.columns >= 160 and 'right' or 'below' })
  vim.wo[0][0].linebreak = true
  vim.bo[buffer].filetype = filetype or ''
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, nowait = true })
  return buffer
end

return M
