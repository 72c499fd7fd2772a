-- The server counts a notebook's rows in the text of its cells, but Neovim shows the file's JSON.
local M = {}

local function lines_of(uri)
  local buffer = vim.uri_to_bufnr(uri)
  if vim.api.nvim_buf_is_loaded(buffer) then
    return vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  end
  local is_read, lines = pcall(vim.fn.readfile, vim.uri_to_fname(uri))
  return is_read and lines or {}
end

--- Each cell's source: { row, text } for each of its lines.
local function cells_in(lines)
  local cells, is_source = {}, false
  for row, line in ipairs(lines) do
    if line:find('^%s*"cell_type"%s*:') then
      table.insert(cells, { row = row })
    elseif line:find('^%s*"source"%s*:') or line:find('^%s*%]') then
      is_source = line:find('%[%s*$') ~= nil
    elseif is_source and #cells > 0 then
      local is_read, text = pcall(vim.json.decode, (line:gsub(',%s*$', '')))
      table.insert(cells[#cells], { row = row, text = is_read and tostring(text) or '' })
    end
  end
  return cells
end

--- For one list of results: a function that gives the row at which a line of a cell stands in
--- the JSON. It gives nil for other files, and where a plugin shows the notebook as text.
function M.locator()
  local cells = {}
  return function(found, text)
    if type(found.cell) ~= 'number' or not vim.startswith(found.uri, 'file:') then
      return nil
    end
    cells[found.uri] = cells[found.uri] or cells_in(lines_of(found.uri))
    local cell, nearest = cells[found.uri][found.cell], nil
    for _, line in ipairs(cell or {}) do
      if vim.trim(line.text) == vim.trim(text) then
        nearest = (not nearest or nearest.is_used) and line or nearest -- a line may stand twice
      end
    end
    if nearest then
      nearest.is_used = true
    end
    return (nearest or cell or {}).row
  end
end

return M
