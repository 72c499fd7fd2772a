; What JavaScript, TypeScript and Vue share.
[(function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function) (method_definition)] @function
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
[(class_declaration (class_heritage)? @bases body: (_) @class) (class (class_heritage)? @bases body: (_) @class)]

(arrow_function parameter: (identifier) @parameter)
(catch_clause parameter: (identifier) @local)
(lexical_declaration (variable_declarator name: (identifier) @local value: (_)? @value))
((variable_declaration (variable_declarator name: (identifier) @local value: (_)? @value)) (#set! hoisted))
(variable_declarator name: (object_pattern [(shorthand_property_identifier_pattern) @local @field (object_assignment_pattern left: (_) @local @field) (pair_pattern key: (_) @field value: (identifier) @local)]) value: (_) @value)
(for_in_statement kind: _ left: [(identifier) @local (array_pattern (identifier) @local .)] "of" right: (_) @each)
(for_in_statement kind: _ left: (identifier) @local)
[(shorthand_property_identifier_pattern) @local (pair_pattern value: (identifier) @local) (array_pattern (identifier) @local) (rest_pattern (identifier) @local) (assignment_pattern left: (identifier) @local)]
[(function_declaration name: (_) @definition) (generator_function_declaration name: (_) @definition) (class_declaration name: (_) @definition)]

(binary_expression left: (identifier) @narrowed "instanceof" right: (_) @type)
(assignment_expression left: (identifier) @narrowed right: (_) @value)

[(pair key: (property_identifier) @key) (pair_pattern key: (property_identifier) @key) (object (method_definition name: (property_identifier) @key))]
[(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @shorthand
(class_body (method_definition name: (_) @declaration))
[(regex) (statement_identifier)] @text
[(import_statement) (export_statement source: (_))] @import
