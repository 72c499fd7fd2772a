; A function's body follows its signature, and is no part of it.
([(function_signature) (method_signature)] @function (#set! body "function_body"))
(function_expression) @function
[(block) (for_statement)] @scope

(formal_parameter (type_identifier)? @type (identifier) @parameter)
(initialized_variable_definition (type_identifier) @type name: (_) @local)
(initialized_variable_definition name: (_) @local . value: (_)? @value)
(for_loop_parts name: (_) @local value: (_) @each)

(label (identifier) @key)
(import_or_export) @import
