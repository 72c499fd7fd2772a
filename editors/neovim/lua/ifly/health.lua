-- :checkhealth ifly
local server = require('ifly.server')

local M = {}

local function check_setup()
  local health, command = vim.health, vim.lsp.config.ifly.cmd
  health.start('Set-up')
  if vim.lsp.inline_completion then
    health.ok('This Neovim can show ghost text')
  else
    health.warn('Ghost text needs Neovim 0.12')
  end
  if type(command) ~= 'table' or vim.fn.executable(command[1]) == 1 then
    health.ok('The ifly-ls program is installed')
  else
    health.error(command[1] .. ' cannot be run', 'Install it again, or run `ifly-ls editor-config neovim --write`.')
  end
  if not vim.lsp.is_enabled('ifly') then
    health.error('The server is not enabled', "Add vim.lsp.enable('ifly') to init.lua.")
  end
end

local function check_server(client)
  local health = vim.health
  health.start('Server for ' .. (client.root_dir or 'single files'))
  local status, failure = server.execute_now(client, 'ifly.status', {})
  if not status then
    return health.error(failure, 'See ' .. vim.lsp.log.get_filename())
  end
  health.ok(('%s: %d files, %d chunks'):format(status.ready and 'Ready' or 'Indexing', status.files, status.chunks))
  if type(status.model) == 'table' then -- else a notice says why not
    health.ok('Embedding model: ' .. status.model.name)
  end
  vim.iter(status.notices):each(health.warn)
  local checked, unchecked = server.execute_now(client, 'ifly.editor.health', {})
  for _, fault in ipairs(checked and checked.faults or { unchecked }) do
    health.error(fault)
  end
  if checked and #checked.faults == 0 then
    health.ok('Suggestions: ' .. checked.atWork)
  end
end

function M.check()
  check_setup()
  local clients = vim.lsp.get_clients({ name = 'ifly' })
  if #clients == 0 then
    vim.health.info('No server is running: open a file, then check again.')
  end
  vim.iter(clients):each(check_server)
end

return M
