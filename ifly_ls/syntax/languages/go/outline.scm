(package_clause (package_identifier) @package)
[(import_declaration) (import_spec_list)] @scope
(import_spec name: (_)? @here path: (_) @module)

(function_declaration name: (_) @name result: (_)? @type body: (_)? @body) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  result: (_)? @type
  body: (_)? @body) @function

[(type_declaration) (const_declaration) (var_declaration) (var_spec_list)] @wrapper
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @members)) @class
(type_spec name: (_) @name type: (interface_type "{" @body) @members) @class
(type_spec name: (_) @name type: (_) @type) @alias
(type_alias name: (_) @name type: (_) @type) @alias
(const_spec name: (identifier) @name type: (_)? @type) @variable
(var_spec . name: (identifier) @name . value: (_) @value) @variable
(var_spec name: (identifier) @name type: (_)? @type) @variable

(field_declaration name: (_) @name type: (_) @type) @field
(method_elem name: (_) @name result: (_)? @type) @function

; What is embedded is both a base and a field.
(field_declaration !name type: (_) @name @type @inherited) @field
(type_elem . [(type_identifier) (qualified_type)] @name @type @inherited .) @field
