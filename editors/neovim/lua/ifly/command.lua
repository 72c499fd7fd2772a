-- :Ifly and its subcommands.
local page = require('ifly.page')
local repositories = require('ifly.repositories')
local search = require('ifly.search')
local server = require('ifly.server')
local suggestions = require('ifly.suggestions')

local M = {}

local SOURCES = { '@overview', '@gitDiff', '@gitHistory', '@codeKnowledge', '@docKnowledge', '@webSearch' }

--- A subcommand that asks for its words when it was given none.
local function prompting(prompt, run)
  return function(words, call)
    local place = server.place(call)
    if #words > 0 then
      return run(words, place, call.text)
    end
    vim.ui.input({ prompt = prompt }, function(text)
      if text and text:find('%S') then
        run(vim.split(text, '%s+', { trimempty = true }), place, text)
      end
    end)
  end
end

--- A subcommand that needs a file, and a selection or else the cursor's line.
local function in_file(run)
  return function(words, call)
    local place = server.place({ range = 2, line1 = call.line1, line2 = call.line2 })
    if not place.uri then
      return server.say('this needs a file that the server is attached to', vim.log.levels.WARN)
    end
    run(words, place)
  end
end

local function telling(command, argument)
  return function()
    server.execute(command, argument, function(result)
      server.say(result.message)
      server.show_notices(result)
    end)
  end
end

local function show_page(title, command, argument)
  server.execute(command, argument, function(result)
    page.open(title, result.text)
    server.show_notices(result)
  end)
end

local function asking(question, source)
  return function(words, call)
    local detail = #words > 0 and ':' .. table.concat(words, ' ') or ''
    require('ifly.ask').ask(question, server.place(call), { source .. detail })
  end
end

local function reindex(words)
  server.execute('ifly.reindex', { force = words[1] == 'force' }, function(result)
    local text = '%d files indexed: %d added, %d modified, %d deleted'
    server.say(text:format(result.files, result.added, result.modified, result.deleted))
    server.show_notices(result)
  end)
end

local COMMANDS = {
  search = prompting('Search: ', search.search),
  pick = function(words, call)
    local picker = require('ifly.pickers').live()
    if picker then
      return search.as_you_type(picker, call.text)
    end
    prompting('Search: ', search.pick)(words, call)
  end,
  grep = prompting('Text: ', function(_, _, text)
    search.grep(text)
  end),
  references = function(words, call)
    if vim.iter(words):any(function(word) return not word:match('^%l+:[^:]') end) then
      return search.references(words)
    end
    in_file(search.references)(words, call)
  end,
  map = function(words)
    show_page('map', 'ifly.map', { paths = words })
  end,
  similar = in_file(function(_, place)
    search.similar(place)
  end),
  ask = prompting('Ask: ', function(words, place)
    require('ifly.ask').ask(table.concat(words, ' '), place)
  end),
  overview = asking('What is this project, and how is it organised?', 'overview'),
  review = asking('Review my changes', 'gitDiff'),
  why = in_file(function(_, place)
    require('ifly.ask').ask('Why is this written so?', place, { 'gitHistory' })
  end),
  prompt = in_file(function(words, place)
    show_page('prompt', 'ifly.editor.promptText', { uri = place.uri, position = place.position, format = words[1] })
  end),
  status = function()
    show_page('status', 'ifly.editor.statusText', {})
  end,
  reindex = reindex,
  pause = function()
    suggestions.pause(true)
    require('ifly.next_edit').forget()
  end,
  resume = function()
    suggestions.pause(false)
  end,
  repo = repositories.commands,
  team = {
    agree = telling('ifly.team.consent', { agree = true }),
    refuse = telling('ifly.team.consent', { agree = false }),
    push = telling('ifly.push', {}),
  },
}

local function names_in(commands)
  local names = vim.tbl_keys(commands)
  table.sort(names)
  return names
end

function M.run(call)
  local words, chosen = vim.split(call.args, '%s+', { trimempty = true }), COMMANDS
  while type(chosen) == 'table' do
    local choices = chosen
    chosen = choices[table.remove(words, 1) or '']
    if not chosen then
      return server.say('choose from ' .. table.concat(names_in(choices), ', '), vim.log.levels.WARN)
    end
  end
  call.text = call.args:match('^%s*%S+%s*(.*)') -- with its spaces, for an exact search
  chosen(words, call)
end

function M.complete(word, line)
  local words = vim.split(line:match('Ifly%s+(.*)') or '', '%s+')
  local first, choices = words[1], {}
  if #words == 1 then
    choices = names_in(COMMANDS)
  elseif #words == 2 and type(COMMANDS[first]) == 'table' then
    choices = names_in(COMMANDS[first])
  elseif vim.list_contains({ 'search', 'pick', 'grep', 'references' }, first) then
    choices = search.complete(word)
  elseif first == 'ask' then
    choices = SOURCES
  elseif first == 'repo' and words[2] ~= 'add' then
    choices = repositories.names()
  elseif first == 'reindex' then
    choices = { 'force' }
  end
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, word)
  end, choices)
end

return M
