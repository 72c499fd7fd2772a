; The patterns of C follow these.
(lambda_expression) @function
[(for_range_loop) (catch_clause)] @scope

(optional_parameter_declaration type: (_) @type declarator: (_) @parameter)
(for_range_loop type: (_) @type declarator: (_) @local right: (_) @each)
(structured_binding_declarator (identifier) @local)
(condition_clause (declaration type: (_) @type declarator: (_) @local value: (_) @value))
