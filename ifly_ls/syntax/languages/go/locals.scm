[(function_declaration) (method_declaration) (func_literal) (function_type) (method_elem)] @function
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case) (type_case) (default_case) (communication_case)] @scope

(parameter_declaration name: (_) @parameter type: (_) @type)
(variadic_parameter_declaration name: (_) @parameter type: (_) @type)

(var_spec name: (identifier) @local type: (_)? @type value: (_)? @parts)
(const_spec name: (identifier) @local type: (_)? @type)
(type_spec name: (_) @definition type: (_) @type)
(short_var_declaration left: (_ (identifier) @local) right: (_) @parts)
(receive_statement left: (_ (identifier) @local) ":=")
(range_clause left: (_ (identifier) (identifier) @local) ":=" right: (_) @each)
(range_clause left: (_ (identifier) @local) ":=")
(type_switch_statement alias: (_ (identifier) @local) (type_case type: (_) @type) @within)
(type_switch_statement alias: (_ (identifier) @local) value: (_) @value)

(keyed_element . (literal_element (identifier) @key))
(field_declaration name: (_) @declaration)
(method_elem name: (_) @declaration)
(label_name) @text
(import_declaration) @import
