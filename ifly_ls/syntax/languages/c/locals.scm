(function_definition) @function
[(compound_statement) (for_statement) (if_statement) (while_statement) (preproc_function_def)] @scope
[(declaration (function_declarator) @scope) (field_declaration (function_declarator) @scope)]

(parameter_declaration type: (_) @type declarator: (_) @parameter)
(preproc_params (identifier) @parameter)
(declaration type: (_) @type declarator: (init_declarator declarator: (_) @local value: (_) @value))
(declaration type: (_) @type declarator: [(identifier) (pointer_declarator) (array_declarator)] @local)

(field_declaration declarator: (field_identifier) @declaration)
(statement_identifier) @text
(preproc_include) @import
