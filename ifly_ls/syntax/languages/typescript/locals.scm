; The patterns in ../ecma follow these.
[(function_signature) (method_signature) (abstract_method_signature) (call_signature) (construct_signature) (function_type) (constructor_type) (index_signature)] @function
[(type_alias_declaration) (interface_declaration)] @scope

(formal_parameters (_ pattern: (identifier) @parameter type: (_ (_) @type)? value: (_)? @value))
(formal_parameters (_ pattern: (rest_pattern (identifier) @parameter) type: (_ (_) @type)))
(formal_parameters (_ pattern: (object_pattern [(shorthand_property_identifier_pattern) @local @field (object_assignment_pattern left: (_) @local @field) (pair_pattern key: (_) @field value: (identifier) @local)]) type: (_ (_) @type)))
(index_signature name: (_) @parameter)
(lexical_declaration (variable_declarator name: (identifier) @local type: (_ (_) @type)))
(function_declaration name: (_) @definition return_type: (_ (_) @type))
(type_alias_declaration name: (_) @definition value: (_) @type)
[(interface_declaration name: (_) @definition) (enum_declaration name: (_) @definition)]

[(property_signature name: (_) @declaration) (method_signature name: (_) @declaration) (public_field_definition name: (_) @declaration)]
(lookup_type (literal_type (string) @code))
