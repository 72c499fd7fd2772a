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

function M.ask(question, place)
  local token, heading, text = 'ask-' .. vim.uv.hrtime(), '# ' .. question .. '\n\n', ''
  local buffer
  local function finish(markdown)
    listeners[token] = nil
    page.write(buffer, heading .. markdown)
  end
  listeners[token] = function(more)
    text = text .. more
    page.write(buffer, heading .. text)
  end

  local argument = { question = question, uri = place.range and place.uri, range = place.range }
  local cancel = server.execute('ifly.ask', argument, function(result)
    finish(result.markdown)
  end, { token = token, on_failure = finish })
  if cancel then
    buffer = page.open('answer', heading .. '…', 'markdown')
    vim.api.nvim_create_autocmd('BufWipeout', { buffer = buffer, callback = cancel })
  end
end

return M
