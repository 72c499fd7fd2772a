-- Completion menus and snippets, Neovim's and plugins': whether they show, and whether Tab is theirs.
local cursor = require('ifly.cursor')
local keys = require('ifly.keys')

local M = {}

local NOT_FOR_THE_MENU = { 'snippet_forward', 'fallback', 'fallback_to_mappings' }

--- The menu that is open: { selected: its item's text, has_grey_text, close }.
local function open_menu()
  local blink, cmp = package.loaded['blink.cmp'], package.loaded.cmp
  if blink and blink.is_visible() then
    local item = blink.get_selected_item()
    return { selected = item and item.label, has_grey_text = blink.is_ghost_text_visible(), close = blink.hide }
  elseif cmp and cmp.core.view:visible() then -- cmp.visible() would wait for its sources
    local entry, has_grey_text = cmp.core.view:get_selected_entry(), cmp.get_config().experimental.ghost_text
    return { selected = entry and entry:get_word(), has_grey_text = has_grey_text, close = cmp.close }
  elseif vim.fn.pumvisible() == 1 then
    local list = vim.fn.complete_info({ 'items', 'selected' })
    return {
      selected = vim.tbl_get(list.items, list.selected + 1, 'word'),
      close = function()
        vim.fn.complete(vim.fn.col('.'), {}) -- unlike Ctrl-e and Ctrl-y, this leaves the text as it is
      end,
    }
  end
end

--- blink.cmp maps Tab in all its presets, but in most of them only for snippets.
local function blink_picks_with_tab()
  local keymap = require('blink.cmp.config').keymap
  for key, commands in pairs(keymap) do
    if key:lower() == '<tab>' then
      return vim.iter(commands or {}):any(function(command)
        return not vim.list_contains(NOT_FOR_THE_MENU, command)
      end)
    end
  end
  return keymap.preset == 'super-tab'
end

--- No menu uses Tab by default. What a mapping of the user's does cannot be known, so it may.
local function may_pick_with_tab()
  return vim.iter(keys.mappings_of('i', '<Tab>')):any(function(mapping)
    local description = mapping.desc or ''
    if vim.startswith(description, 'blink.cmp') then
      return blink_picks_with_tab()
    end
    return not vim.startswith(description, 'vim.snippet.jump')
  end)
end

local function is_in_snippet()
  local luasnip = package.loaded.luasnip
  return vim.snippet.active({ direction = 1 }) or (luasnip ~= nil and luasnip.locally_jumpable(1))
end

--- Whether the text, typed at the cursor, would finish the item.
local function finishes(text, item)
  local typed = vim.fn.matchstr(cursor.text_before(), [[\k*$]])
  -- An item that stands there in full was put there by Tab, which must go on to the next.
  return item ~= nil and #item > #typed and vim.startswith(typed .. text, item)
end

function M.is_open()
  return open_menu() ~= nil
end

function M.close()
  local menu = open_menu()
  if menu then
    menu.close()
  end
end

function M.take_tab()
  return is_in_snippet() or (M.is_open() and may_pick_with_tab())
end

--- The part of a suggestion that can show now and have Tab. A menu covers all lines but the first.
function M.part_to_show(text)
  local menu = open_menu()
  if is_in_snippet() then
    return nil
  elseif not menu then
    return text
  elseif not menu.has_grey_text and (finishes(text, menu.selected) or not may_pick_with_tab()) then
    return text:match('^[^\n]+')
  end
end

return M
