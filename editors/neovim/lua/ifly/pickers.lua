-- Pickers that can search anew at each key. Each is given a `source`:
--   query    what stands in the prompt at first
--   find     fun(query, show): `show` gets items { text, bufnr, lnum }, unless the query is outdated
--   choose   fun(item)
local M = {}

local TITLE = 'Search code'

local function snacks(source)
  Snacks.picker.pick({
    title = TITLE,
    live = true,
    supports_live = true,
    show_empty = true,
    search = source.query,
    format = 'text',
    preview = function(context)
      return Snacks.picker.preview[context.item.file and 'file' or 'none'](context)
    end,
    finder = function(_, context)
      return function(add)
        local task, items = require('snacks.picker.util.async').running(), nil
        vim.schedule(function()
          source.find(context.filter.search, function(found)
            items = vim.tbl_map(function(item)
              local file = item.bufnr and vim.api.nvim_buf_get_name(item.bufnr)
              return { text = item.text, file = file, pos = file and { item.lnum, 0 }, ifly = item }
            end, found)
            task:resume()
          end)
        end)
        while not items do
          task:suspend()
        end
        vim.iter(items):each(add)
      end
    end,
    confirm = function(picker, item)
      picker:norm(function()
        picker:close()
        return item and source.choose(item.ifly)
      end)
    end,
  })
end

local function telescope(source)
  local actions = require('telescope.actions')
  local finder = setmetatable({ close = function() end }, {
    __call = function(_, query, add, finish)
      vim.schedule(function()
        source.find(query, function(items)
          for index, item in ipairs(items) do
            local file = item.bufnr and vim.api.nvim_buf_get_name(item.bufnr)
            add({ value = '', ordinal = '', index = index, display = item.text, path = file, lnum = item.lnum, ifly = item })
          end
          finish()
        end)
      end)
    end,
  })
  require('telescope.pickers').new({}, {
    prompt_title = TITLE,
    default_text = source.query,
    finder = finder,
    sorter = require('telescope.sorters').empty(),
    previewer = require('telescope.config').values.grep_previewer({}),
    attach_mappings = function(prompt)
      actions.select_default:replace(function()
        local entry = require('telescope.actions.state').get_selected_entry()
        actions.close(prompt)
        return entry and vim.schedule_wrap(source.choose)(entry.ifly)
      end)
      return true
    end,
  }):find()
end

local function mini(source)
  local asked
  local function match(_, _, letters)
    local query = table.concat(letters)
    if query ~= asked then
      asked = query
      source.find(query, function(items)
        MiniPick.set_picker_items(items, { do_match = false })
      end)
    end
  end
  vim.schedule(function() -- `start` returns only once the picker is closed
    MiniPick.set_picker_query(vim.fn.split(source.query, [[\zs]]))
  end)
  local chosen = MiniPick.start({ source = { name = TITLE, items = {}, match = match, choose = function() end } })
  return chosen and source.choose(chosen)
end

--- The one that the user has, if any.
function M.live()
  if _G.Snacks and Snacks.config.picker.enabled then
    return snacks
  elseif pcall(require, 'telescope') then
    return telescope
  end
  return _G.MiniPick and mini
end

return M
