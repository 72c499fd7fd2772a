-- Ghost text. Neovim draws it; this keeps it in step with the typing and accepts it in parts.
local server = require('ifly.server')

local M = {}

local TRIGGER = vim.lsp.protocol.InlineCompletionTriggerKind
local WORD = [[\v^(\k+|(\k@!\S)+)]]
local namespace = vim.api.nvim_create_namespace('ifly.busy')
local state = { busy = false, paused = false }

-- Neovim has no public way to request a suggestion or withdraw one. Should this private one go,
-- suggestions still come, at Neovim's own pace.
local function completor()
  local found, capability = pcall(require, 'vim.lsp._capability')
  local buffer = vim.api.nvim_get_current_buf()
  return found and vim.tbl_get(capability, 'all', 'inline_completion', 'active', buffer) or nil
end

--- What is left of a suggestion after the typing since it came; nil if that went another way.
local function remainder(item, row, column)
  local start_row, start_column = item.range:to_extmark()
  if row < start_row or (row == start_row and column < start_column) then
    return nil
  end
  local found, lines = pcall(vim.api.nvim_buf_get_text, 0, start_row, start_column, row, column, {})
  local typed = found and table.concat(lines, '\n')
  if typed and #typed < #item.insert_text and vim.startswith(item.insert_text, typed) then
    return item.insert_text:sub(#typed + 1)
  end
end

--- Show this text at the cursor; nil withdraws the suggestion.
local function show(ghost, client, text)
  local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding).position
  local items = text and { { insertText = text, range = { start = cursor, ['end'] = cursor } } }
  ghost:handler(nil, items or {}, { client_id = client.id })
end

--- Unlike Neovim's own request, an outdated answer does not replace what is showing.
local function request(ghost, client)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.context = { triggerKind = TRIGGER.Automatic }
  local function moment()
    return { vim.api.nvim_get_current_buf(), vim.b.changedtick, vim.api.nvim_win_get_cursor(0) }
  end
  local asked_at = moment()
  client:request('textDocument/inlineCompletion', params, function(...)
    if vim.deep_equal(moment(), asked_at) and ghost.client_state[client.id] then
      ghost:handler(...)
    end
  end, asked_at[1])
end

local function follow_cursor(client)
  local ghost = completor()
  if not ghost then
    return
  end
  local item = ghost.current
  if item and item.client_id == client.id then
    local row, column = unpack(vim.api.nvim_win_get_cursor(0))
    show(ghost, client, remainder(item, row - 1, column))
  end
  -- The server debounces by itself, so Neovim's own 200 ms would only add to the wait.
  if vim.tbl_count(ghost.client_state) == 1 then
    ghost:reset_timer()
    request(ghost, client)
  end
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
    vim.api.nvim_create_autocmd('CursorMovedI', {
      group = vim.api.nvim_create_augroup('ifly.suggestions.' .. buffer, {}),
      buffer = buffer,
      callback = function()
        follow_cursor(client)
      end,
    })
  end)
end

--- Accept the suggestion, or its next 'word' or 'line'. False if there is none.
---@param part? 'word'|'line'
function M.accept(part)
  return vim.lsp.inline_completion ~= nil
    and vim.lsp.inline_completion.get({
      on_accept = function(item)
        local whole, client = item.insert_text, vim.lsp.get_client_by_id(item.client_id)
        if part and type(whole) == 'string' then
          local space, line = whole:match('^(%s*)([^\n]*)')
          item.insert_text = space .. (part == 'word' and vim.fn.matchstr(line, WORD) or line)
          local rest = whole:sub(#item.insert_text + 1)
          vim.schedule(function() -- a quick second key must find the rest
            local ghost = completor()
            if ghost and client and rest ~= '' then
              show(ghost, client, rest)
            end
          end)
        end
        return item
      end,
    })
end

--- Ask for a suggestion now, even if they are paused or manual.
function M.suggest()
  local ghost = completor()
  if ghost then
    ghost:reset_timer()
    ghost:request(TRIGGER.Invoked)
  end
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

function M.fault()
  return state.fault
end

function M.statusline()
  if #vim.lsp.get_clients({ name = 'ifly', bufnr = 0 }) == 0 then
    return ''
  end
  return state.paused and 'ifly paused' or state.busy and 'ifly …' or state.fault and 'ifly !' or 'ifly'
end

return M
