-- Inserting text so that its brackets and quotes end up as if it had been typed. Those that it
-- leaves open are typed, through the mappings of whatever plugin closes them.
local cursor = require('ifly.cursor')

local M = {}

local OPENER_OF = { [')'] = '(', [']'] = '[', ['}'] = '{' }
local resume -- the rest of the insertion, once an opener has been typed

local function end_of_string(text, start)
  local quote, at = text:sub(start, start), start + 1
  while at <= #text and (quote == '`' or text:sub(at, at) ~= '\n') do
    if text:sub(at, at) == quote then
      return at
    end
    at = at + (text:sub(at, at) == '\\' and 2 or 1)
  end
end

--- The opening brackets and quotes, in order: { at, closed_at? }.
local function openers_in(text)
  local openers, open, at = {}, {}, 1
  while at <= #text do
    local mark, opener = text:sub(at, at), { at = at }
    if mark == '\\' then
      at = at + 1
    elseif mark:find('["\'`]') and text:sub(at, at + 2) == mark:rep(3) then
      at = at + 2 -- it may just as well close a string from the lines above
    elseif mark:find('["\'`]') then
      opener.closed_at = end_of_string(text, at)
      table.insert(openers, opener)
      at = opener.closed_at or at
    elseif mark:find('[([{]') then
      table.insert(openers, opener)
      table.insert(open, opener)
    elseif #open > 0 and OPENER_OF[mark] == text:sub(open[#open].at, open[#open].at) then
      table.remove(open).closed_at = at
    end
    at = at + 1
  end
  return openers
end

local function put(text)
  local lines, row, column = vim.split(text, '\n'), cursor.position()
  vim.api.nvim_buf_set_text(0, row, column, row, column, lines)
  vim.api.nvim_win_set_cursor(0, { row + #lines, (#lines == 1 and column or 0) + #lines[#lines] })
end

--- Insert the first `length` bytes of the text at the cursor, in Insert mode.
---@param on_done fun(rest: string) gets the rest of the text, up to any closer that is now there
function M.insert(text, length, on_done)
  local head = cursor.text_before()
  local line, stop = head .. text, #head + length
  local to_type = vim.iter(openers_in(line)):filter(function(opener)
    local is_left_open = opener.at > #head and opener.at <= stop and (opener.closed_at or math.huge) > stop
    return is_left_open and vim.fn.maparg(line:sub(opener.at, opener.at), 'i') ~= ''
  end)

  local function go_on(from, last)
    local opener = to_type:next()
    put(line:sub(from, opener and opener.at - 1 or stop))
    if not opener then
      return on_done(line:sub(stop + 1, last))
    end
    local tail = cursor.text_after()
    resume = function()
      local is_closed_twice = opener.closed_at and cursor.text_after() ~= tail
      go_on(opener.at + 1, is_closed_twice and opener.closed_at - 1 or last)
    end
    local then_resume = vim.keycode("<Cmd>lua require('ifly.brackets').resume()<CR>")
    vim.api.nvim_feedkeys(line:sub(opener.at, opener.at) .. then_resume, 'i', false)
  end
  go_on(#head + 1, #line)
end

function M.resume()
  resume()
end

return M
