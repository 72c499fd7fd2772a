-- A question about the project or the selection, answered in a Markdown split.
local page = require('ifly.page')
local server = require('ifly.server')

local M = {}

local listeners = {}

function M.on_stream(piece)
  if listeners[piece.token] then
    listeners[piece.token](piece.text)
  end
end

--- The target of the link at the cursor, else of the line's next or last link.
local function link_at_cursor()
  local target
  for found, stop in vim.api.nvim_get_current_line():gmatch('%](%b())()') do
    target = found:match('^%(<(.*)>%)$') or found:sub(2, -2)
    if stop > vim.fn.col('.') then
      break
    end
  end
  return target
end

--- Sources have addresses. A model writes paths from the root, such as `a.py#L3` or `a.py:3-9`.
local function resolve(link, root)
  local place, row = link:match('^(.-)#L(%d+)[-L%d]*$')
  if not place then
    place, row = link:match('^(.-):(%d+)[-:%d]*$')
  end
  place = place or link
  if place:find('^%l+://') then
    return place, row
  end
  local path = vim.fs.normalize(vim.fs.joinpath(root, vim.uri_decode(place)), { expand_env = false })
  return vim.fs.relpath(root, path) and vim.fn.filereadable(path) == 1 and vim.uri_from_fname(path), row
end

--- Open what the cursor's line links to, in the window where the question was asked.
local function follow_link(origin, root)
  local link = link_at_cursor()
  if not link then
    return vim.cmd.normal({ '+', bang = true, mods = { emsg_silent = true } })
  elseif link:find('^https?:') then
    return vim.ui.open(link)
  end
  local uri, row = resolve(link, root)
  if not uri then
    return server.say('this project has no file ' .. link, vim.log.levels.WARN)
  end
  if not pcall(vim.api.nvim_set_current_win, origin) then
    vim.cmd.split()
  end
  local start = { line = (tonumber(row) or 1) - 1, character = 0 }
  vim.lsp.util.show_document({ uri = uri, range = { start = start, ['end'] = start } }, 'utf-8')
end

---@param sources? string[]
function M.ask(question, place, sources)
  local token, heading, text = 'ask-' .. vim.uv.hrtime(), '# ' .. question .. '\n\n', ''
  local origin, buffer = vim.api.nvim_get_current_win(), nil
  local root = server.root(0) or vim.fn.expand('%:p:h')
  local function finish(markdown)
    listeners[token] = nil
    page.write(buffer, heading .. markdown)
  end
  listeners[token] = function(more)
    text = text .. more
    page.write(buffer, heading .. text)
  end

  local argument = { question = question, sources = sources, uri = place.uri, range = place.range }
  local cancel = server.execute('ifly.editor.answerText', argument, function(answer)
    finish(table.concat(vim.list_extend(answer.notices, { answer.text }), '\n\n'))
  end, { token = token, on_failure = finish })
  if cancel then
    buffer = page.open('answer', heading .. '…', 'markdown')
    vim.wo[0][0].conceallevel, vim.wo[0][0].concealcursor = 2, 'n'
    vim.keymap.set('n', '<CR>', function()
      follow_link(origin, root)
    end, { buffer = buffer, desc = 'ifly: open this source' })
    vim.api.nvim_create_autocmd('BufWipeout', { buffer = buffer, callback = cancel })
  end
end

return M
