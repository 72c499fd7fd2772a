[(function_definition) (function_declaration) (lambda_expression)] @function
[(block) (indented_block) (for_expression) (case_clause)] @scope

(parameter name: (_) @parameter type: (_) @type)
[(lambda_expression parameters: (identifier) @parameter) (binding name: (_) @parameter)]

[(val_definition pattern: (identifier) @local type: (_)? @type value: (_) @value) (var_definition pattern: (identifier) @local type: (_)? @type value: (_) @value)]
(enumerator . (identifier) @local . (_) @each)
([(case_clause pattern: (identifier) @local) (tuple_pattern (identifier) @local) (case_class_pattern pattern: (identifier) @local)] (#match? @local "^[a-z]"))

(arguments (assignment_expression left: (identifier) @key))
(import_declaration) @import
