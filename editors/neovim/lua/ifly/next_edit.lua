-- The next edit: a small diff at its line, or a hint where that is out of sight.
local cursor = require('ifly.cursor')
local diff = require('ifly.diff')
local keys = require('ifly.keys')
local menus = require('ifly.menus')
local suggestions = require('ifly.suggestions')

local M = {}

local PAUSE_MS = { insert = 400, normal = 100 } -- of no typing, before an edit is asked for
local PATIENCE_MS = 3000 -- of a Tab that comes before the next edit of a series
local GLIMPSE_MS = 80 -- for which that edit shows before the waiting Tab makes it
local HOLD_MS = 1000 -- without Tab, after a series has ended, until Tab types again
local bookmarks = vim.api.nvim_create_namespace('ifly.next_edit.origin')
local timer = assert(vim.uv.new_timer())
local offer -- { edit, client, row, first, last, line, new_lines, led_to: by Tab, origin: before an import }
local drawn -- { buffer, form, is_diff, give_backs }
local series -- from an accepted or dismissed edit to the next: { buffer, moment, give_back, is_over }
local turn = 0 -- an answer to an earlier turn is dropped
local ticks = {} -- by buffer, the last change that was acted on

local function is_target()
  local function real(name)
    return vim.uv.fs_realpath(name) or name
  end
  return real(vim.api.nvim_buf_get_name(0)) == real(vim.uri_to_fname(offer.edit.uri))
end

local function is_stale()
  return is_target() and vim.api.nvim_buf_get_lines(0, offer.row, offer.row + 1, false)[1] ~= offer.line
end

local function erase()
  if drawn then
    diff.erase(drawn.buffer)
    for _, give_back in ipairs(drawn.give_backs) do
      give_back()
    end
    drawn = nil
  end
end

local function end_series()
  if series and series.give_back then
    series.give_back()
  end
  if series and not drawn then
    diff.erase(series.buffer)
  end
  series = nil
end

function M.forget()
  erase()
  end_series()
  timer:stop()
  offer, turn = nil, turn + 1
end

local function after(milliseconds, action)
  local asked = turn
  timer:start(milliseconds, 0, vim.schedule_wrap(function()
    return asked == turn and action()
  end))
end

--- 'any', 'hint' or nil. In Insert mode Tab is first for menus, snippets and grey text, and for
--- indenting. A menu that leaves Tab alone may still cover the diff.
local function form_allowed()
  if vim.bo.buftype ~= '' or not (vim.fn.mode() == 'n' or cursor.is_inserting()) then
    return nil
  elseif not cursor.is_inserting() then
    return 'any'
  end
  local is_indenting = not cursor.text_before():find('%S')
  local is_led_here = cursor.moment() == offer.led_to
  if menus.take_tab() or suggestions.is_shown() or (is_indenting and not is_led_here) then
    return nil
  end
  return menus.is_open() and 'hint' or 'any'
end

local function draw()
  erase()
  if offer and is_stale() then
    offer = nil
  end
  local form = offer and form_allowed()
  if not form then
    return
  end
  drawn = { buffer = vim.api.nvim_get_current_buf(), form = form, give_backs = {} }
  drawn.is_diff = form == 'any' and is_target() and diff.draw(offer)
  if not drawn.is_diff then
    diff.draw_hint(('Tab: next edit at %s%d'):format(is_target() and 'line ' or offer.edit.filePath .. ':', offer.row + 1))
  end
  if keys.are_wanted() then
    drawn.give_backs = { keys.borrow(vim.fn.mode(), '<Tab>', M.accept), keys.borrow('n', '<Esc>', M.dismiss) }
  end
end

local function offer_of(edit, client)
  local function byte(position)
    return vim.str_byteindex(edit.lineText, client.offset_encoding, position.character, false)
  end
  return {
    edit = edit,
    client = client,
    row = edit.range.start.line,
    first = byte(edit.range.start),
    last = byte(edit.range['end']),
    line = edit.lineText,
    new_lines = vim.split(edit.newText, '\r?\n'),
  }
end

local function call(client, command, argument, on_answer)
  local asked = turn
  local is_sent = client:request('workspace/executeCommand', { command = command, arguments = { argument } }, function(_, result)
    return asked == turn and on_answer(result)
  end, vim.api.nvim_get_current_buf()) -- with 0, Neovim would not send the latest change first
  return is_sent or M.forget()
end

local function request(client)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  call(client, 'ifly.nextEdit', { uri = params.textDocument.uri, position = params.position }, function(result)
    local edit = result and result.edits[1]
    if edit then
      offer = offer_of(edit, client)
      if series and cursor.moment() == series.moment then
        offer.led_to = series.moment
        menus.close() -- nvim-cmp takes our change for typing
      end
      draw()
    end
    if drawn then
      end_series()
    elseif series then
      series.is_over = true
      after(HOLD_MS, end_series)
    end
  end)
end

--- A Tab between two edits waits for the second, and so do the keys after it.
local function tab_in_series()
  local own = series
  if not own or cursor.moment() ~= own.moment then
    end_series()
    return false
  end
  vim.cmd.redraw()
  vim.wait(PATIENCE_MS, function()
    return series ~= own or own.is_over
  end, 5)
  if drawn then
    vim.cmd.redraw()
    vim.wait(GLIMPSE_MS)
    M.accept()
    return true
  elseif own.is_over and cursor.is_inserting() then
    diff.erase(own.buffer)
    diff.draw_hint('No more edits')
    after(HOLD_MS, end_series)
  end
  return cursor.is_inserting() or not own.is_over
end

local function continue_series()
  suggestions.keep_silent() -- grey text would take Tab
  series = { buffer = vim.api.nvim_get_current_buf(), moment = cursor.moment() }
  series.give_back = keys.are_wanted() and keys.borrow(vim.fn.mode(), '<Tab>', tab_in_series)
end

--- The cursor's place, which moves with the text.
local function bookmark()
  local buffer, view = vim.api.nvim_get_current_buf(), vim.fn.winsaveview()
  vim.api.nvim_buf_clear_namespace(buffer, bookmarks, 0, -1)
  return { buffer = buffer, view = view, mark = vim.api.nvim_buf_set_extmark(0, bookmarks, view.lnum - 1, view.col, {}) }
end

local function go_back(origin)
  if origin and origin.buffer == vim.api.nvim_get_current_buf() then
    local view, row, column = origin.view, unpack(vim.api.nvim_buf_get_extmark_by_id(0, bookmarks, origin.mark, {}))
    view.topline = view.topline > 1 and view.topline + row + 1 - view.lnum or 1
    view.lnum, view.col = row + 1, column
    vim.fn.winrestview(view)
  end
end

local function go_there()
  menus.close()
  vim.cmd("normal! m'")
  if not is_target() then
    local buffer = vim.uri_to_bufnr(offer.edit.uri)
    vim.bo[buffer].buflisted = true
    vim.cmd('hide buffer ' .. buffer)
  end
  erase()
  if offer and not is_stale() then
    diff.reveal(offer)
    offer.led_to = cursor.moment()
    suggestions.keep_silent()
  end
  draw()
  if drawn and drawn.form == 'any' and not drawn.is_diff then
    M.forget() -- the window is too small for it
  end
end

local function apply()
  local made = offer
  M.forget()
  local function end_undo_step()
    vim.go.undolevels = vim.go.undolevels
  end
  end_undo_step()
  vim.api.nvim_buf_set_text(0, made.row, made.first, made.row, made.last, made.new_lines)
  end_undo_step()
  if made.origin then
    go_back(made.origin)
  elseif #made.new_lines == 1 then
    vim.api.nvim_win_set_cursor(0, { made.row + 1, made.first + #made.new_lines[1] })
  end
  ticks[vim.api.nvim_get_current_buf()] = vim.b.changedtick
  continue_series()
  request(made.client)
end

--- Go to the next edit if it is out of sight, else make it. False if none shows.
function M.accept()
  local was_diff = drawn and drawn.is_diff
  draw() -- keys that come in a burst run no autocommands
  if not drawn then
    return false
  end
  if offer.edit.isImport and not (offer.origin and vim.fn.line('.') == offer.row + 1) then
    offer.origin = bookmark()
  end
  if was_diff and drawn.is_diff and vim.bo.modifiable then
    apply()
  else
    go_there()
  end
  return true
end

--- Refuse the next edit for good, and go on to the one after it. False if none shows.
function M.dismiss()
  if not drawn then
    return false
  end
  local refused = offer
  M.forget()
  go_back(refused.origin)
  continue_series()
  call(refused.client, 'ifly.dismissEdit', { edit = refused.edit }, function()
    request(refused.client)
  end)
  return true
end

function M.attach(client, buffer)
  ticks[buffer] = vim.b[buffer].changedtick
  vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI', 'TextChangedP' }, {
    group = vim.api.nvim_create_augroup('ifly.next_edit.' .. buffer, {}),
    buffer = buffer,
    callback = function()
      if ticks[buffer] ~= vim.b[buffer].changedtick then -- else the buffer was only loaded or entered
        ticks[buffer] = vim.b[buffer].changedtick
        M.forget()
        after(cursor.is_inserting() and PAUSE_MS.insert or PAUSE_MS.normal, function()
          return buffer == vim.api.nvim_get_current_buf() and not client:is_stopped() and request(client)
        end)
      end
    end,
  })
end

local group = vim.api.nvim_create_augroup('ifly.next_edit', {})
vim.api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI', 'WinScrolled', 'BufEnter', 'ModeChanged', 'CompleteChanged' }, {
  group = group,
  callback = function()
    if offer then
      vim.schedule(draw)
    end
  end,
})
-- Grey text and plugins' menus come and go without a key.
vim.api.nvim_create_autocmd('SafeState', {
  group = group,
  callback = function()
    if offer and form_allowed() ~= (drawn and drawn.form) then
      draw()
    end
  end,
})

return M
