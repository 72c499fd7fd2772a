-- Search results, in the quickfix list or a picker.
local actions = require('ifly.hit_actions')
local notebooks = require('ifly.notebooks')
local server = require('ifly.server')

local M = {}

local PAGE = 50
local PAUSE_MS = 100 -- of no typing, before a live picker searches
local MOST_MATCHES = 1000
local SWITCHES = { ['-E'] = 'regex', ['-w'] = 'word', ['-i'] = 'ignoreCase' }
local FILTERS = { lang = 'languages', path = 'paths', repo = 'repoIds' }
local KEYS = { y = 'copy', p = 'insert', o = 'open_as_new_file', gx = 'open_web_page' }

--- Put a word such as `lang:go` into the argument. False if it is no filter.
local function add_filter(argument, word)
  local name, value = word:match('^(%l+):([^:].*)$')
  if name == 'page' and value:match('^%d+$') then
    argument.currentPage = tonumber(value)
    return true
  elseif FILTERS[name] then
    argument[FILTERS[name]] = vim.list_extend(argument[FILTERS[name]] or {}, { value })
  end
  return FILTERS[name] ~= nil
end

--- The filters among the words, and the other words under the name `field`.
local function parse(words, field, page_size)
  local argument = { pageSize = page_size }
  local others = vim.tbl_filter(function(word)
    return not add_filter(argument, word)
  end, words)
  argument[field] = table.concat(others, ' ')
  return argument
end

local function row_of(hit)
  return type(hit.matchRow) == 'number' and hit.matchRow or hit.startRow
end

local function line_of(hit)
  return vim.trim(vim.split(hit.code, '\n')[row_of(hit) - hit.startRow + 1] or '')
end

local function summary(hit)
  local first_line = line_of(hit)
  local symbol = type(hit.symbol) == 'string' and hit.symbol or ''
  return first_line:find(symbol, 1, true) and first_line or symbol .. '  ' .. first_line
end

local function label(hit)
  return (vim.startswith(hit.uri, 'ifly:') and hit.repoName .. ':' or '') .. hit.filePath
end

local function items_of(hits)
  local row_in_notebook = notebooks.locator()
  return vim.tbl_map(function(hit)
    return {
      bufnr = vim.uri_to_bufnr(hit.uri),
      module = label(hit),
      lnum = row_in_notebook(hit, line_of(hit)) or row_of(hit),
      text = summary(hit),
      user_data = { ifly = hit },
    }
  end, hits)
end

local function fill_quickfix(title, items, origin)
  vim.fn.setqflist({}, ' ', { title = 'ifly: ' .. title, items = items, context = { origin = origin } })
end

local function open_quickfix()
  vim.cmd('botright copen')
  for key, action in pairs(KEYS) do
    -- The window serves other lists too; there the key keeps its meaning.
    vim.keymap.set('n', key, function()
      local hit = vim.tbl_get(vim.fn.getqflist()[vim.fn.line('.')] or {}, 'user_data', 'ifly')
      if not hit then
        return key
      end
      vim.schedule(function()
        actions[action](hit, vim.fn.getqflist({ context = 0 }).context.origin)
      end)
    end, { buffer = true, expr = true, nowait = true, desc = 'ifly: ' .. action:gsub('_', ' ') })
  end
  vim.api.nvim_echo({ { '<CR> go to   y copy   p insert   o new file   gx web page' } }, false, {})
end

local function as_one_line(item)
  return ('%s:%d  %s'):format(item.module, item.lnum, item.text)
end

local function open_picker(title, items)
  vim.ui.select(items, {
    prompt = title,
    kind = 'ifly',
    format_item = as_one_line,
  }, function(_, index)
    if index then
      vim.cmd.cc({ count = index })
    end
  end)
end

--- In one message with its notices, since a second would replace the first.
local function nothing_found(result)
  local outcome = result.ready and 'nothing found.' or 'nothing found yet: still indexing.'
  return table.concat({ outcome, unpack(result.notices or {}) }, ' ')
end

local function show(command, argument, title, open)
  local origin = actions.origin()
  server.execute(command, argument, function(result)
    if #result.content == 0 then
      return server.say(nothing_found(result))
    end
    server.show_notices(result)
    local items = items_of(result.content)
    fill_quickfix(title, items, origin)
    open(title, items)
  end)
end

local function search_into(open)
  return function(words)
    local argument = parse(words, 'query', PAGE)
    show('ifly.search', argument, argument.query, open)
  end
end

M.search = search_into(open_quickfix)
M.pick = search_into(open_picker)

--- In one of ifly.pickers. A failure is its only row, since a half-typed filter often is one.
function M.as_you_type(picker, query)
  local client, origin = server.client(), actions.origin()
  local turn, cancel = 0, nil
  local function ask(argument, show_rows)
    return server.execute('ifly.search', argument, function(result)
      local items = items_of(result.content)
      local function choose(index)
        fill_quickfix(argument.query, items, origin)
        vim.cmd.cc({ count = index })
        server.show_notices(result)
      end
      local rows = {}
      for index, item in ipairs(items) do
        rows[index] = { text = as_one_line(item), bufnr = item.bufnr, lnum = item.lnum, index = index, choose = choose }
      end
      show_rows(#rows > 0 and rows or { { text = nothing_found(result) } })
    end, {
      client = client,
      on_failure = function(message)
        show_rows({ { text = message } })
      end,
    })
  end
  local function find(text, show_rows)
    turn, cancel = turn + 1, cancel and cancel()
    local asked, argument = turn, parse(vim.split(text, '%s+', { trimempty = true }), 'query', PAGE)
    local function show_if_latest(rows)
      return asked == turn and show_rows(rows)
    end
    vim.defer_fn(function()
      if argument.query == '' then
        show_if_latest({})
      elseif asked == turn then
        cancel = ask(argument, show_if_latest)
      end
    end, PAUSE_MS)
  end
  local function choose(row)
    return row.choose and row.choose(row.index)
  end
  return client and picker({ query = query, find = find, choose = choose })
end

function M.similar(place)
  local argument = { uri = place.uri, range = place.range, pageSize = PAGE }
  show('ifly.similar', argument, 'similar code', open_quickfix)
end

--- What stands before a match's text. Only references have `kind` and `sure`.
local function tag_of(match)
  local kind = match.kind ~= 'other' and match.kind or nil
  return match.sure == false and 'possible ' .. (kind or 'use') or kind
end

local function show_matches(command, argument, title)
  server.execute(command, argument, function(result, client)
    local items, row_in_notebook = {}, notebooks.locator()
    local function add(match, tag)
      local cut, json_row = match.textStart or 0, row_in_notebook(match, match.text)
      local column = cut + vim.str_byteindex(match.text, client.offset_encoding, match.range.start.character - cut, false)
      table.insert(items, {
        bufnr = vim.uri_to_bufnr(match.uri),
        module = match.filePath,
        lnum = json_row or match.row,
        col = json_row and 0 or column + 1,
        text = (tag and tag .. ': ' or '') .. vim.trim(match.text),
      })
    end
    for _, definition in ipairs(result.definitions or {}) do
      add(definition, 'definition')
    end
    for _, implementation in ipairs(result.implementations or {}) do
      add(implementation, 'implementation')
    end
    for _, match in ipairs(result.matches) do
      add(match, tag_of(match))
    end
    if #items == 0 then
      return server.say(nothing_found(result))
    end
    vim.fn.setqflist({}, ' ', { title = 'ifly: ' .. title, items = items })
    vim.cmd('botright copen')
    local last = result.currentPage * result.pageSize
    if last < result.total then
      local more = '%d-%d of %d; put page:%d first for more'
      table.insert(result.notices, 1, more:format(last - result.pageSize + 1, last, result.total, result.currentPage + 1))
    end
    server.show_notices(result)
  end)
end

--- `-w lang:go some  text`: switches and filters come first, up to `--`; the rest is exact.
function M.grep(text)
  local argument = { pageSize = MOST_MATCHES }
  while true do
    local word, rest = text:match('^(%S+)%s+(%S.*)$')
    if SWITCHES[word] then
      argument[SWITCHES[word]] = true
    elseif not word or not add_filter(argument, word) then
      argument.pattern = word == '--' and rest or text
      return show_matches('ifly.grep', argument, argument.pattern)
    end
    text = rest
  end
end

--- Of a name, or with none given of the one at the cursor.
function M.references(words, place)
  local argument = parse(words, 'symbol', MOST_MATCHES)
  if place then
    argument.uri, argument.position = place.uri, place.position
  end
  local name = argument.symbol ~= '' and argument.symbol or vim.fn.expand('<cword>')
  show_matches('ifly.references', argument, 'references to ' .. name)
end

--- Values for the filter being typed on the command line.
function M.complete(word)
  local client, name = vim.lsp.get_clients({ name = 'ifly' })[1], word:match('^(%l+):')
  local values = {}
  if not name then
    return { 'lang:', 'path:', 'repo:' }
  elseif client and name == 'lang' then
    local languages = server.execute_now(client, 'ifly.languages', {}) or { indexed = {}, list = {} }
    values = vim.tbl_map(function(language)
      return language.id
    end, languages.indexed)
    vim.list.unique(vim.list_extend(values, languages.list))
  elseif name == 'repo' then
    values = vim.list_extend({ '.', '*' }, require('ifly.repositories').names())
  end
  return vim.tbl_map(function(value)
    return name .. ':' .. value
  end, values)
end

return M
