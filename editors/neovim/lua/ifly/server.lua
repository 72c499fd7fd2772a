-- Finding the running ifly-ls, and calling its commands.
local M = {}

local ARGUMENTS = { repoUrl = 'address', repo = 'repository', pattern = 'text', symbol = 'name' }
local waiting = {} -- for each command under way: what to tell of a failure, and the client's id

function M.say(message, level)
  vim.notify('ifly: ' .. message, level)
end

--- The enclosing git work tree; else the current folder, if the file lies in it.
function M.root(buffer)
  local name, here = vim.api.nvim_buf_get_name(buffer), vim.fn.getcwd()
  if name == '' or vim.bo[buffer].buftype ~= '' or name:find('^%a+://') then
    return vim.fs.root(here, '.git') or here
  end
  return vim.fs.root(name, '.git') or (vim.fs.relpath(here, name) and here) or nil
end

--- The server for the current buffer. One is started if no file is open yet.
---@return vim.lsp.Client?
function M.client()
  local client = vim.lsp.get_clients({ name = 'ifly', bufnr = 0 })[1]
  if client then
    return client
  end
  local config = vim.tbl_extend('force', vim.lsp.config.ifly, { root_dir = M.root(0) or false })
  config.root_dir = config.root_dir or nil
  local id = vim.lsp.start(config, { attach = false, silent = true })
  client = id and vim.lsp.get_client_by_id(id)
  if client then
    vim.wait(20000, function()
      return client.initialized or client:is_stopped()
    end, 20)
  end
  if client and client.initialized then
    return client
  end
  M.say('the server did not start; see :checkhealth ifly', vim.log.levels.ERROR)
end

--- A refusal begins with the name of the argument, which the user has never seen.
local function message_of(failure)
  local is_refusal = failure.code == vim.lsp.protocol.ErrorCodes.InvalidParams
  if not is_refusal then
    return failure.message
  end
  local name, rest = failure.message:match('^(%l%w*): it (.*)')
  return name and ('the %s %s'):format(ARGUMENTS[name] or name, rest) or (failure.message:gsub('^%l%w*: ', ''))
end

local function parameters(command, argument)
  return { command = command, arguments = { next(argument) and argument or vim.empty_dict() } }
end

--- Run a command and pass on its result. A failure is shown, or given to `on_failure`.
---@param options? { client?: vim.lsp.Client, token?: string, on_failure?: fun(message: string) }
---@return function? cancel
function M.execute(command, argument, on_result, options)
  options = options or {}
  local client = options.client or M.client()
  if not client then
    return
  end
  local params = parameters(command, argument)
  params.workDoneToken = options.token
  local function fail(message)
    if options.on_failure then
      return options.on_failure(message)
    end
    M.say(message, vim.log.levels.ERROR)
  end
  local _, id = client:request('workspace/executeCommand', params, function(failure, result)
    waiting[fail] = nil
    if failure then
      return fail(message_of(failure))
    end
    on_result(result, client)
  end)
  waiting[fail] = client.id
  return function()
    waiting[fail] = nil
    if id and client.requests[id] then
      client:cancel_request(id)
    end
  end
end

--- Neovim drops the requests of a server that has stopped, without a word.
function M.on_exit(client_id)
  for fail, id in pairs(waiting) do
    if id == client_id then
      waiting[fail] = nil
      fail('the server stopped before it answered: try again')
    end
  end
end

---@return table? result
---@return string? failure
function M.execute_now(client, command, argument)
  local params = parameters(command, argument)
  local reply, failure = client:request_sync('workspace/executeCommand', params, 15000)
  if reply and not reply.err then
    return reply.result
  end
  return nil, reply and message_of(reply.err) or failure or 'the server has stopped'
end

--- The current file, its cursor and, for a command that was given a range, the selection.
function M.place(call)
  local client = vim.lsp.get_clients({ name = 'ifly', bufnr = 0 })[1]
  if not client then
    return {}
  end
  local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local place = { uri = cursor.textDocument.uri, position = cursor.position }
  if call.range > 0 then
    place.range = {
      start = { line = call.line1 - 1, character = 0 },
      ['end'] = {
        line = call.line2 - 1,
        character = vim.str_utfindex(vim.fn.getline(call.line2), client.offset_encoding),
      },
    }
  end
  return place
end

function M.show_notices(result)
  for _, notice in ipairs(result.notices or {}) do
    M.say(notice, vim.log.levels.WARN)
  end
end

return M
