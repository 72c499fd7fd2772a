[(method_declaration) (constructor_declaration) (local_function_statement) (lambda_expression) (anonymous_method_expression) (accessor_declaration) (operator_declaration) (indexer_declaration) (delegate_declaration)] @function
[(block) (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_section)] @scope

(parameter type: (_)? @type name: (_) @parameter)
(implicit_parameter) @parameter

(variable_declaration type: (_) @type (variable_declarator name: (_) @local (_)? @value))
(foreach_statement type: (_) @type left: (identifier) @local right: (_) @each)
[(declaration_pattern type: (_) @type name: (_) @local) (declaration_expression type: (_) @type name: (_) @local) (catch_declaration type: (_) @type name: (_) @local)]
(parenthesized_variable_designation name: (_) @local)
(local_function_statement type: (_) @type name: (_) @definition)

[(argument name: (_) @key) (initializer_expression (assignment_expression left: (identifier) @key))]
(using_directive) @import
