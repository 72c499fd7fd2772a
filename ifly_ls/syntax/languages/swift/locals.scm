[(function_declaration) (init_declaration) (lambda_literal) (protocol_function_declaration)] @function
[(statements) (for_statement) (if_statement)] @scope

(parameter (simple_identifier) @parameter . ":" (_) @type)
(lambda_parameter name: (simple_identifier) @parameter)

(property_declaration name: (pattern bound_identifier: (_) @local) (type_annotation ":" . (_) @type)? value: (_)? @value)
(for_statement item: (pattern bound_identifier: (_) @local) collection: (_) @each)
[(if_statement bound_identifier: (_) @local) (guard_statement bound_identifier: (_) @local)]

[(value_argument_label) @key (parameter external_name: (_) @text)]
(import_declaration) @import
