-- Ghost text. Neovim draws it; this keeps it in step with the typing and accepts it in parts.
local brackets = require('ifly.brackets')
local cursor = require('ifly.cursor')
local keys = require('ifly.keys')
local menus = require('ifly.menus')
local server = require('ifly.server')

local M = {}

local TRIGGER = vim.lsp.protocol.InlineCompletionTriggerKind
local WORD = [[\v^(\k+|(\k@!\S)+)]]
local namespace = vim.api.nvim_create_namespace('ifly.busy')
local state = { busy = false, paused = false }
local offer -- { text, buffer, row, column, tail }: our suggestion, of which a menu may hide some or all

-- Neovim has no public way to request a suggestion or withdraw one. Should this private one go,
-- suggestions still come, at Neovim's own pace.
local function completor()
  local found, capability = pcall(require, 'vim.lsp._capability')
  local buffer = vim.api.nvim_get_current_buf()
  return found and vim.tbl_get(capability, 'all', 'inline_completion', 'active', buffer) or nil
end

local function set_offer(text)
  local row, column = cursor.position()
  offer = { text = text, buffer = vim.api.nvim_get_current_buf(), row = row, column = column, tail = cursor.text_after() }
end

--- What is left of the suggestion after the typing since it came; nil if that went another way,
--- or if a plugin has closed a bracket that the suggestion may close too.
local function remainder()
  if not offer or offer.buffer ~= vim.api.nvim_get_current_buf() or cursor.text_after() ~= offer.tail then
    return nil
  end
  local row, column = cursor.position()
  if row < offer.row or (row == offer.row and column < offer.column) then
    return nil
  end
  local found, lines = pcall(vim.api.nvim_buf_get_text, 0, offer.row, offer.column, row, column, {})
  local typed = found and table.concat(lines, '\n')
  if typed and #typed < #offer.text and vim.startswith(offer.text, typed) then
    return offer.text:sub(#typed + 1)
  end
end

function M.is_shown()
  local ghost = completor()
  return ghost ~= nil and ghost.current ~= nil
end

local accept_now

local function our_client()
  return vim.lsp.get_clients({ name = 'ifly', bufnr = 0 })[1]
end

local function is_ours(item)
  return item ~= nil and item.client_id == (our_client() or {}).id
end

--- Show as much of the suggestion as Tab can take now, and have Tab only while some shows.
local function settle(ghost)
  local client, text = our_client(), cursor.is_inserting() and remainder() or nil
  if text then
    set_offer(text)
  else
    offer = nil
  end
  text = text and menus.part_to_show(text)
  if client and ghost.client_state[client.id] and (text or is_ours(ghost.current)) then
    local here = vim.lsp.util.make_position_params(0, client.offset_encoding).position
    local item = text and { insertText = text, range = { start = here, ['end'] = here } }
    ghost:handler(nil, { item }, { client_id = client.id })
  end
  if ghost.current and not is_ours(ghost.current) and menus.take_tab() then
    ghost:abort()
  end
  state.shown = text
  if state.give_back then
    state.give_back()
  end
  state.give_back = ghost.current and keys.are_wanted() and keys.borrow('i', '<Tab>', accept_now)
end

--- Unlike with Neovim's own request, neither an outdated nor an empty answer replaces what is
--- being typed through.
local function request(ghost, client, trigger)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.context = { triggerKind = trigger }
  local asked_at = cursor.moment()
  client:request('textDocument/inlineCompletion', params, function(_, items)
    if items and items[1] and cursor.moment() == asked_at then
      set_offer(items[1].insertText)
      settle(ghost)
    end
  end, vim.api.nvim_get_current_buf())
end

local function follow_cursor(client)
  local ghost = completor()
  if not ghost then
    return
  elseif not cursor.is_inserting() or cursor.moment() == state.silent_at then
    ghost:abort()
    offer, state.asked_at = nil, nil
    return settle(ghost)
  end
  settle(ghost)
  -- The server debounces by itself, so Neovim's own 200 ms would only add to the wait.
  if vim.tbl_count(ghost.client_state) == 1 then
    ghost:reset_timer()
    if cursor.moment() ~= state.asked_at then
      state.asked_at = cursor.moment()
      request(ghost, client, TRIGGER.Automatic)
    end
  end
end

--- Take over an answer to a request of Neovim's.
local function adopt(ghost)
  local item = ghost.current
  if is_ours(item) and item.insert_text ~= state.shown then
    set_offer(item.insert_text)
    offer.row, offer.column = item.range:to_extmark()
  end
  settle(ghost)
end

local function draw_busy_sign()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  end
  if state.busy then
    vim.api.nvim_buf_set_extmark(0, namespace, vim.fn.line('.') - 1, 0, {
      virt_text = { { 'ifly …', 'ComplHint' } },
      virt_text_pos = 'right_align',
    })
  end
end

function M.attach(client, buffer)
  if not vim.lsp.inline_completion then
    return
  end
  vim.lsp.inline_completion.enable(true, { bufnr = buffer })
  if state.paused then
    server.execute_now(client, 'ifly.pause', { paused = true })
  end
  -- Later than Neovim's own autocommands, so that ours runs after them.
  vim.schedule(function()
    if not vim.api.nvim_buf_is_valid(buffer) then
      return
    end
    local group = vim.api.nvim_create_augroup('ifly.suggestions.' .. buffer, {})
    local function on(events, callback)
      vim.api.nvim_create_autocmd(events, { group = group, buffer = buffer, callback = callback })
    end
    on({ 'CursorMovedI', 'TextChangedP', 'ModeChanged' }, function()
      follow_cursor(client)
    end)
    -- These come just before the menu opens or closes.
    on({ 'CompleteChanged', 'CompleteDone' }, function()
      vim.schedule(function()
        return vim.api.nvim_get_current_buf() == buffer and follow_cursor(client)
      end)
    end)
    -- Plugins open their menus later than the key, each with events of its own or none.
    on('SafeState', function()
      local ghost = completor()
      if ghost and offer and menus.part_to_show(offer.text) ~= state.shown then
        settle(ghost)
      end
    end)
    -- Beside another server's suggestions, Neovim does the asking.
    on('LspRequest', function(event)
      local ghost, sent = completor(), event.data.request
      local is_answer = sent.type == 'complete' and sent.method == 'textDocument/inlineCompletion'
      if is_answer and ghost and vim.tbl_count(ghost.client_state) > 1 then
        vim.schedule(function()
          return ghost == completor() and adopt(ghost)
        end)
      end
    end)
  end)
end

local function part_of(text, part)
  local space, line = text:match('^(%s*)([^\n]*)')
  return part and space .. (part == 'word' and vim.fn.matchstr(line, WORD) or line) or text
end

---@param part? 'word'|'line'
function accept_now(part)
  local ghost = completor()
  local seen = ghost and ghost.current
  if seen then
    settle(ghost) -- keys that come in a burst run no autocommands
  end
  if not (seen and ghost.current) then
    return false
  end
  local item, whole = ghost.current, offer and offer.text
  ghost:abort()
  menus.close()
  vim.go.undolevels = vim.go.undolevels -- one undo takes back the suggestion alone
  if is_ours(item) then
    -- If a menu has closed in that burst, the lines that it hid have not been seen.
    local shown = seen.insert_text:find('\n') and item.insert_text or item.insert_text:match('^[^\n]*')
    brackets.insert(whole, #part_of(shown, part), function(rest)
      set_offer(rest)
      settle(ghost)
    end)
  else
    item.insert_text = type(item.insert_text) == 'string' and part_of(item.insert_text, part) or item.insert_text
    ghost:accept(item)
    offer = nil
    settle(ghost)
  end
  return true
end

--- Accept the suggestion, or its next 'word' or 'line'. False if there is none.
---@param part? 'word'|'line'
function M.accept(part)
  if not M.is_shown() then
    return false
  end
  vim.schedule(function() -- an <expr> mapping may not change text
    accept_now(part)
  end)
  return true
end

--- Ask for a suggestion now, even if they are paused or manual.
function M.suggest()
  local ghost, client = completor(), our_client()
  if ghost and client then
    vim.schedule(function() -- an <expr> mapping may not close a menu
      menus.close()
      request(ghost, client, TRIGGER.Invoked)
    end)
  end
end

--- Suggest nothing until the cursor moves or the text changes.
function M.keep_silent()
  state.silent_at = cursor.moment()
end

function M.pause(paused)
  state.paused = paused
  for _, client in ipairs(vim.lsp.get_clients({ name = 'ifly' })) do
    server.execute_now(client, 'ifly.pause', { paused = paused })
  end
  server.say(paused and 'suggestions are paused' or 'suggestions are on')
end

function M.on_activity(activity)
  state.busy, state.fault = activity.busy, activity.fault ~= '' and activity.fault or nil
  draw_busy_sign()
  vim.cmd.redrawstatus()
end

function M.statusline()
  if not our_client() then
    return ''
  end
  return state.paused and 'ifly paused' or state.busy and 'ifly …' or state.fault and 'ifly !' or 'ifly'
end

return M
