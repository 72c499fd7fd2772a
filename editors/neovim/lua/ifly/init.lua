-- The functions meant for key maps and status lines. Everything else is under :Ifly.
local suggestions = require('ifly.suggestions')

return {
  accept = suggestions.accept,
  suggest = suggestions.suggest,
  statusline = suggestions.statusline,
}
