[(function_definition) (method_declaration) (arrow_function) (anonymous_function)] @function

[(simple_parameter type: (_)? @type name: (_) @parameter) (variadic_parameter name: (_) @parameter)]
(assignment_expression left: (variable_name) @local right: (_) @value)
(foreach_statement . (_) @each [(variable_name) @local (pair (_) (variable_name) @local)])
(foreach_statement (pair . (variable_name) @local))
(catch_clause type: (_) @type name: (_) @local)

(argument name: (name) @key)
(namespace_use_declaration) @import
(text) @text
