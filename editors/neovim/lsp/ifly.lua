-- What `vim.lsp.enable('ifly')` starts.
---@type vim.lsp.Config
return {
  cmd = { 'ifly-ls' },
  root_dir = function(buffer, on_dir)
    on_dir(require('ifly.server').root(buffer))
  end,
  -- Workspace symbols stay with the language's own server; :Ifly search is ours.
  settings = { ifly = { search = { workspaceSymbols = false } } },
  capabilities = { experimental = { ifly = true } },
  before_init = function(params, config)
    params.initializationOptions =
      vim.tbl_deep_extend('force', config.settings.ifly or {}, config.init_options or {})
  end,
  on_attach = function(client, buffer)
    require('ifly.suggestions').attach(client, buffer)
    require('ifly.next_edit').attach(client, buffer)
    -- A new server would take the text of a file that is gone for a draft.
    if not vim.bo[buffer].modified and not vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
      client:notify('textDocument/didSave', { textDocument = { uri = vim.uri_from_bufnr(buffer) } })
    end
  end,
  on_exit = vim.schedule_wrap(function(_, _, client_id)
    require('ifly.server').on_exit(client_id)
    require('ifly.suggestions').on_activity({ busy = false })
  end),
  handlers = {
    ['ifly/activity'] = function(_, activity)
      require('ifly.suggestions').on_activity(activity)
    end,
    ['ifly/stream'] = function(_, piece)
      require('ifly.ask').on_stream(piece)
    end,
  },
  commands = {
    ['ifly.editor.similar'] = function(command)
      require('ifly.search').similar(command.arguments[1])
    end,
  },
}
