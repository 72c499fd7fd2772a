((call target: (identifier) @_call) @function (#any-of? @_call "def" "defp" "defmacro" "defmacrop"))
(stab_clause) @function

((call target: (identifier) @_call (arguments . [(call (arguments (identifier) @parameter)) (binary_operator left: (call (arguments (identifier) @parameter)))]))
 (#any-of? @_call "def" "defp" "defmacro" "defmacrop"))
(stab_clause left: (arguments [(identifier) @parameter (tuple (identifier) @parameter)]))
(binary_operator left: [(identifier) @local (tuple (identifier) @local)] operator: ["=" "<-"] right: (_) @value)

(keyword) @key
(atom) @text
