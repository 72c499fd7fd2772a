-- Keys that take nothing from the user: borrowed for a moment, or set only where they are free.
local M = {}

-- By buffer, mode and key: the handlers that want it, and the buffer's own mapping of it.
local loans = {}

local function find(mappings, key)
  return vim.iter(mappings):find(function(mapping)
    return vim.keycode(mapping.lhs) == vim.keycode(key)
  end)
end

local function own_mapping(buffer, mode, key)
  return find(vim.api.nvim_buf_get_keymap(buffer, mode), key)
end

local function name_of(buffer, mode, key)
  return table.concat({ buffer, mode, key }, ' ')
end

local function is_borrowed(mapping, loan)
  return mapping and loan.press and mapping.callback == loan.press
end

local function restore(loan)
  local mapping = vim.api.nvim_buf_is_valid(loan.buffer) and own_mapping(loan.buffer, loan.mode, loan.key)
  if is_borrowed(mapping, loan) then -- else it was mapped anew meanwhile
    vim.keymap.del(loan.mode, loan.key, { buffer = loan.buffer })
    if loan.before then
      vim.api.nvim_buf_call(loan.buffer, function()
        vim.fn.mapset(loan.mode, false, loan.before)
      end)
    end
  end
end

local press

local function take(loan)
  if #loan.handlers == 0 or not vim.api.nvim_buf_is_valid(loan.buffer) then
    return
  end
  local mapping = own_mapping(loan.buffer, loan.mode, loan.key)
  if not is_borrowed(mapping, loan) then
    local function callback()
      if loan.press == callback and #loan.handlers > 0 then
        return press(loan)
      end
      -- A plugin has mapped the key over ours, and falls back to us. We must not go back to it.
      vim.api.nvim_feedkeys(vim.keycode(loan.key), 'in', false)
    end
    loan.before, loan.press = mapping, callback
    local options = { buffer = loan.buffer, nowait = true, desc = 'ifly: while something is offered' }
    vim.keymap.set(loan.mode, loan.key, callback, options)
  end
end

function press(loan)
  for _, handler in ipairs({ unpack(loan.handlers) }) do
    if handler() then
      return
    end
  end
  -- Typed again without our mapping. Scheduled work runs only after the keys that wait.
  restore(loan)
  vim.api.nvim_feedkeys(vim.keycode(loan.key), 'i', false)
  vim.schedule(function()
    take(loan)
  end)
end

-- Completion plugins set their keys late: on entering Insert mode, or when they are loaded.
vim.api.nvim_create_autocmd('SafeState', {
  group = vim.api.nvim_create_augroup('ifly.keys', {}),
  callback = function()
    vim.tbl_map(take, loans)
  end,
})

--- Map a key in this buffer until it is given back. If `handler` returns false, the key does
--- whatever it was mapped to.
---@param handler fun(): boolean
---@return function give_back
function M.borrow(mode, key, handler)
  local buffer = vim.api.nvim_get_current_buf()
  local name = name_of(buffer, mode, key)
  local loan = loans[name] or { buffer = buffer, mode = mode, key = key, handlers = {} }
  loans[name] = loan
  table.insert(loan.handlers, handler)
  take(loan)
  return function()
    loan.handlers = vim.tbl_filter(function(other)
      return other ~= handler
    end, loan.handlers)
    if #loan.handlers == 0 and loans[name] == loan then
      restore(loan)
      loans[name] = nil
    end
  end
end

--- The buffer's mapping of a key and the global one, as they are when we do not borrow it.
function M.mappings_of(mode, key)
  local buffer = vim.api.nvim_get_current_buf()
  local own, loan = own_mapping(buffer, mode, key), loans[name_of(buffer, mode, key)]
  if loan and is_borrowed(own, loan) then
    own = loan.before
  end
  return vim.tbl_values({ own = own, global = find(vim.api.nvim_get_keymap(mode), key) })
end

local function set_if_free(mode, key, action, description)
  if vim.fn.maparg(key, mode) == '' then
    vim.keymap.set(mode, key, action, { expr = type(action) == 'function', desc = 'ifly: ' .. description })
  end
end

local function accepting(part, key)
  return function()
    return require('ifly').accept(part) and '' or key
  end
end

--- A menu that has Tab may hide the suggestion, so with none in sight this closes the menu.
local function accept_or_uncover()
  if not require('ifly').accept() then
    vim.schedule(require('ifly.menus').close)
  end
  return ''
end

function M.are_wanted()
  return vim.g.ifly_keys ~= false and vim.g.ifly_keys ~= 0
end

function M.set_defaults()
  if M.are_wanted() then
    set_if_free('i', '<C-l>', accept_or_uncover, 'accept the suggestion')
    set_if_free('i', '<M-Right>', accepting('word', '<M-Right>'), 'accept a word')
    set_if_free('i', '<M-Down>', accepting('line', '<M-Down>'), 'accept a line')
    set_if_free('i', '<M-Bslash>', "<Cmd>lua require('ifly').suggest()<CR>", 'ask for a suggestion')
    set_if_free('n', '<Leader>/', '<Cmd>Ifly search<CR>', 'search code')
  end
end

return M
