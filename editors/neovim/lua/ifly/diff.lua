-- Drawing a next edit in the current window: { row, first, last: byte columns, line, new_lines }.
local M = {}

local LABEL = '  Tab'
local namespace = vim.api.nvim_create_namespace('ifly.next_edit')
local width_of = vim.api.nvim_strwidth

for name, link in pairs({ Old = 'DiffDelete', New = 'DiffAdd', Word = 'DiffText', Hint = 'ComplHint' }) do
  vim.api.nvim_set_hl(0, 'IflyNextEdit' .. name, { link = link, default = true })
end

local function text_width()
  local window = vim.fn.getwininfo(vim.fn.win_getid())[1]
  return window.width - window.textoff
end

--- Virtual text has no tab stops.
local function spaced(text)
  return (text:gsub('\t', (' '):rep(vim.bo.tabstop)))
end

--- The start of the text that fits in the width, and the rest.
local function split_at(text, width)
  local start = vim.fn.strcharpart(text, 0, math.max(width, 0))
  while start ~= '' and width_of(start) > width do
    start = vim.fn.strcharpart(start, 0, vim.fn.strchars(start) - 1)
  end
  return start, text:sub(#start + 1)
end

--- Virtual lines neither wrap nor scroll sideways. So new text is wrapped here, and the unchanged
--- text around it is cut to the room that is left.
local function add_rows(rows, head, new, tail, group)
  local width = math.max(text_width() - #LABEL, 10)
  head, new = select(2, split_at(spaced(head), vim.fn.winsaveview().leftcol)), spaced(new)
  if head ~= '' and width_of(head .. new) > width then
    local kept = math.max(math.floor((width - width_of(new)) / 2), 0)
    head = '…' .. select(2, split_at(head, width_of(head) - kept))
  end
  repeat
    local piece
    piece, new = split_at(new, width - width_of(head))
    local after = new == '' and split_at(spaced(tail), width - width_of(head .. piece)) or ''
    table.insert(rows, { { head, 'IflyNextEditNew' }, { piece, group }, { after, 'IflyNextEditNew' } })
    head = ''
  until new == ''
end

--- The virtual lines, and whether they belong above the edit's line.
local function rows_of(edit)
  local lines, head, rows = edit.new_lines, edit.line:sub(1, edit.first), {}
  local is_above = #lines > 1 and edit.last == 0 and lines[#lines] == ''
  local is_below = #lines > 1 and edit.first == #edit.line and lines[1] == ''
  for index = is_below and 2 or 1, is_above and #lines - 1 or #lines do
    local tail = index == #lines and edit.line:sub(edit.last + 1) or ''
    add_rows(rows, index == 1 and head or '', lines[index], tail, #lines == 1 and 'IflyNextEditWord' or 'IflyNextEditNew')
  end
  table.insert(rows[#rows], { LABEL, 'IflyNextEditHint' })
  return rows, is_above
end

local function is_on_screen(edit, rows, is_above)
  local number, top = edit.row + 1, vim.fn.line('w0')
  if number < top or vim.fn.foldclosed(number) ~= -1 or (is_above and number == top and top > 1) then
    return false
  end
  local function shows(column)
    return vim.fn.screenpos(0, number, math.min(column, #edit.line)).row > 0
  end
  local is_old_text_shown = edit.first == edit.last or (shows(edit.first + 1) and shows(edit.last))
  local height = vim.api.nvim_win_text_height(0, { start_row = top - 1, end_row = edit.row }).all
  return is_old_text_shown and height + #rows <= vim.fn.winheight(0)
end

--- Draw the diff if all of it would be on screen, and say whether it is.
function M.draw(edit)
  local rows, is_above = rows_of(edit)
  if not is_on_screen(edit, rows, is_above) then
    return false
  end
  vim.api.nvim_buf_set_extmark(0, namespace, edit.row, edit.first, {
    end_col = edit.last,
    hl_group = 'IflyNextEditOld',
    virt_lines = rows,
    virt_lines_above = is_above,
  })
  if is_above and edit.row == 0 then
    vim.fn.winrestview({ topfill = #rows }) -- else nothing shows above the first line
  end
  return true
end

--- At the right of the cursor's line, or over the end of a neighbour if that line is too long.
function M.draw_hint(text)
  local number = vim.fn.line('.')
  if vim.fn.virtcol('$') + width_of(text) > text_width() then
    number = number > vim.fn.line('w0') and number - 1 or math.min(number + 1, vim.fn.line('w$'))
  end
  vim.api.nvim_buf_set_extmark(0, namespace, number - 1, 0, {
    virt_text = { { text, 'IflyNextEditHint' } },
    virt_text_pos = 'right_align',
  })
end

function M.erase(buffer)
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  end
end

--- Put the cursor on the edit, and scroll if its diff would not be on screen.
function M.reveal(edit)
  local number = edit.row + 1
  local was_on_screen = is_on_screen(edit, rows_of(edit))
  vim.api.nvim_win_set_cursor(0, { number, edit.first })
  if vim.fn.foldclosed(number) ~= -1 then
    vim.cmd(number .. 'foldopen!')
  end
  if not was_on_screen then
    local first, last = vim.fn.virtcol({ number, edit.first }), vim.fn.virtcol({ number, edit.last })
    local is_far_right = not vim.wo.wrap and last >= text_width()
    vim.fn.winrestview({
      topline = math.max(number - math.floor(vim.fn.winheight(0) / 2), 1),
      leftcol = is_far_right and math.min(first, math.floor((first + last - text_width()) / 2)) or 0,
    })
    if not is_on_screen(edit, rows_of(edit)) then -- the lines above it wrap
      vim.fn.winrestview({ topline = math.max(number - 1, 1) })
    end
  end
end

return M
