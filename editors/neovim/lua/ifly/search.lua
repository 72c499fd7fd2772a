-- Search results, in the quickfix list or a picker.
local actions = require('ifly.hit_actions')
local server = require('ifly.server')

local M = {}

local PAGE = 50
local FILTERS = { lang = 'languages', path = 'paths', repo = 'repoIds' }
local KEYS = { y = 'copy', p = 'insert', o = 'open_as_new_file', gx = 'open_web_page' }

--- `lang:go repo:billing retry a request` as the argument of ifly.search.
local function parse(words)
  local argument, query = { pageSize = PAGE }, {}
  for _, word in ipairs(words) do
    local name, value = word:match('^(%l+):([^:].*)$')
    if FILTERS[name] then
      argument[FILTERS[name]] = vim.list_extend(argument[FILTERS[name]] or {}, { value })
    else
      table.insert(query, word)
    end
  end
  argument.query = table.concat(query, ' ')
  return argument
end

local function summary(hit)
  local first_line = vim.trim(hit.code:match('[^\n]*%S[^\n]*') or '')
  local symbol = type(hit.symbol) == 'string' and hit.symbol or ''
  return first_line:find(symbol, 1, true) and first_line or symbol .. '  ' .. first_line
end

local function label(hit)
  return (vim.startswith(hit.uri, 'ifly:') and hit.repoName .. ':' or '') .. hit.filePath
end

local function fill_quickfix(title, hits)
  local items = vim.tbl_map(function(hit)
    return {
      bufnr = vim.uri_to_bufnr(hit.uri),
      module = label(hit),
      lnum = hit.startRow,
      text = summary(hit),
      user_data = { ifly = hit },
    }
  end, hits)
  vim.fn.setqflist({}, ' ', { title = 'ifly: ' .. title, items = items })
end

local function open_quickfix()
  local origin = vim.api.nvim_get_current_win()
  vim.cmd('botright copen')
  for key, action in pairs(KEYS) do
    -- The window serves other lists too; there the key keeps its meaning.
    vim.keymap.set('n', key, function()
      local hit = vim.tbl_get(vim.fn.getqflist()[vim.fn.line('.')] or {}, 'user_data', 'ifly')
      if not hit then
        return key
      end
      vim.schedule(function()
        actions[action](hit, vim.api.nvim_win_is_valid(origin) and origin or vim.fn.win_getid(1))
      end)
    end, { buffer = true, expr = true, nowait = true, desc = 'ifly: ' .. action:gsub('_', ' ') })
  end
  vim.api.nvim_echo({ { '<CR> go to   y copy   p insert   o new file   gx web page' } }, false, {})
end

local function open_picker(title, hits)
  vim.ui.select(hits, {
    prompt = title,
    kind = 'ifly',
    format_item = function(hit)
      return ('%s:%d  %s'):format(label(hit), hit.startRow, summary(hit))
    end,
  }, function(_, index)
    if index then
      vim.cmd.cc({ count = index })
    end
  end)
end

local function show(command, argument, title, open)
  server.execute(command, argument, function(result)
    server.show_notices(result)
    if #result.content == 0 then
      return server.say(result.ready and 'nothing found' or 'nothing found yet: still indexing')
    end
    fill_quickfix(title, result.content)
    open(title, result.content)
  end)
end

local function search_into(open)
  return function(words)
    local argument = parse(words)
    show('ifly.search', argument, argument.query, open)
  end
end

M.search = search_into(open_quickfix)
M.pick = search_into(open_picker)

function M.similar(place)
  local argument = { uri = place.uri, range = place.range, pageSize = PAGE }
  show('ifly.similar', argument, 'similar code', open_quickfix)
end

--- Values for the filter being typed on the command line.
function M.complete(word)
  local client, name = vim.lsp.get_clients({ name = 'ifly' })[1], word:match('^(%l+):')
  local values = {}
  if not name then
    return { 'lang:', 'path:', 'repo:' }
  elseif client and name == 'lang' then
    values = (server.execute_now(client, 'ifly.languages', {}) or {}).list or {}
  elseif name == 'repo' then
    values = vim.list_extend({ '.', '*' }, require('ifly.repositories').names())
  end
  return vim.tbl_map(function(value)
    return name .. ':' .. (name == 'lang' and value:lower() or value)
  end, values)
end

return M
