[(function_declaration) (lambda_literal) (anonymous_function) (secondary_constructor)] @function
[(statements) (for_statement) (catch_block)] @scope

(parameter (simple_identifier) @parameter (_) @type)
(lambda_parameters (variable_declaration (simple_identifier) @parameter (_)? @type))

(property_declaration (variable_declaration (simple_identifier) @local (_)? @type) "=" . (_) @value)
(for_statement (variable_declaration (simple_identifier) @local) . (_) @each)
(variable_declaration (simple_identifier) @local (_)? @type)
(catch_block (simple_identifier) @local (user_type) @type)

(value_argument . (simple_identifier) @key . "=")
(import_header) @import
