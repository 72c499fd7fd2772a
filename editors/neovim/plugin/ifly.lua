if vim.fn.has('nvim-0.12') == 0 then
  vim.schedule(function()
    local version = vim.version()
    local text = 'ifly-ls needs Neovim 0.12 or later, and this is %d.%d'
    vim.notify_once(text:format(version.major, version.minor), vim.log.levels.WARN)
  end)
end
if not vim.lsp.config then -- with 0.11, searching still works
  return
end

-- lazy.nvim empties 'runtimepath' when it starts, and then sources its first file.
local folder = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h')
local function keep_on_runtimepath()
  if #vim.api.nvim_get_runtime_file('lsp/ifly.lua', false) == 0 then
    vim.opt.runtimepath:append((folder:gsub(',', '\\,')))
  end
  return vim.v.vim_did_enter == 1 -- true ends the autocommand
end
keep_on_runtimepath()
vim.api.nvim_create_autocmd({ 'SourcePre', 'VimEnter' }, {
  group = vim.api.nvim_create_augroup('ifly.runtimepath', {}),
  callback = keep_on_runtimepath,
})

vim.api.nvim_create_user_command('Ifly', function(call)
  require('ifly.command').run(call)
end, {
  nargs = '*',
  range = true,
  desc = 'Search, ask and suggest with ifly-ls',
  complete = function(word, line)
    return require('ifly.command').complete(word, line)
  end,
})

vim.api.nvim_create_autocmd('BufReadCmd', {
  group = vim.api.nvim_create_augroup('ifly.read', {}),
  pattern = 'ifly://*',
  desc = 'Show a file of an added or team repository',
  callback = function(event)
    require('ifly.repositories').read(event.buf, event.match)
  end,
})

-- After the whole of init.lua, so that the user's leader and mappings are known.
vim.schedule(function()
  require('ifly.keys').set_defaults()
end)
