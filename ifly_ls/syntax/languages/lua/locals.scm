[(function_declaration) (function_definition)] @function
[(block) (for_statement)] @scope

(parameters name: (_) @parameter)
(variable_declaration [(assignment_statement (variable_list name: (identifier) @local) (expression_list) @parts) (variable_list name: (identifier) @local)])
[(for_generic_clause (variable_list name: (_) @local)) (for_numeric_clause name: (_) @local)]
(function_declaration "local" name: (identifier) @definition)

(field . name: (identifier) @key)
