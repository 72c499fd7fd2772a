((assignment_statement
  (variable_list name: (identifier) @here)
  (expression_list value: (function_call name: (identifier) @_call arguments: (arguments (string) @module))))
 (#eq? @_call "require"))

(function_declaration name: (_) @name body: (_)? @body) @function
(variable_declaration) @wrapper
(assignment_statement (variable_list . name: (_) @name) (expression_list . value: (function_definition body: (_)? @body))) @function
(assignment_statement (variable_list name: [(identifier) (dot_index_expression)] @name)) @variable
