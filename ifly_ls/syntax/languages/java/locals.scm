[(method_declaration) (constructor_declaration) (lambda_expression)] @function
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block)] @scope
(object_creation_expression type: (_) @bases (class_body) @class)
(class_declaration superclass: (superclass (_) @bases)? body: (_) @class)

(formal_parameter type: (_) @type name: (_) @parameter)
(spread_parameter (variable_declarator name: (_) @parameter))
(lambda_expression parameters: [(identifier) @parameter (inferred_parameters (identifier) @parameter)])

(local_variable_declaration type: (_) @type declarator: (_ name: (_) @local value: (_)? @value))
(enhanced_for_statement type: (_) @type name: (_) @local value: (_) @each)
(resource type: (_) @type name: (_) @local value: (_) @value)
(catch_formal_parameter (catch_type) @type name: (_) @local)
(instanceof_expression right: (_) @type name: (_) @local)
(type_pattern . (_) @type (identifier) @local)
(field_declaration type: (_) @type declarator: (_ name: (_) @local))

(method_declaration name: (_) @declaration)
[(element_value_pair key: (_) @key) (switch_label (identifier) @key)]
(import_declaration) @import
(package_declaration) @text
