[(function_item) (function_signature_item) (closure_expression)] @function
[(block) (for_expression) (if_expression) (while_expression) (match_arm)] @scope

(parameter pattern: (identifier) @parameter type: (_) @type)
(closure_parameters [(identifier) @parameter (reference_pattern (identifier) @parameter)])

(let_declaration pattern: (identifier) @local type: (_)? @type value: (_)? @value)
(let_declaration pattern: (tuple_pattern [(identifier) (mut_pattern)] @local) value: (_) @parts)
(let_condition pattern: (tuple_struct_pattern type: (_) (identifier) @local) value: (_) @value)
(let_declaration pattern: (tuple_struct_pattern type: (_) (identifier) @local) value: (_) @value)
(for_expression pattern: [(identifier) @local (reference_pattern (identifier) @local) (tuple_pattern (identifier) @local .)] value: (_) @each)
([(tuple_pattern (identifier) @local) (tuple_struct_pattern type: (_) (identifier) @local) (match_pattern . (identifier) @local) (field_pattern pattern: (identifier) @local) (ref_pattern (identifier) @local)]
 (#match? @local "^[a-z_]"))
(shorthand_field_identifier) @local @shorthand

[(field_initializer field: (_) @key) (field_pattern name: (field_identifier) @key)]
(shorthand_field_initializer (identifier) @shorthand)
(use_declaration) @import
