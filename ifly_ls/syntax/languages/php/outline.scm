(namespace_definition name: (_) @package !body)
(namespace_definition name: (_) @name body: (_) @members) @namespace
(namespace_use_declaration (namespace_use_clause . (_) @module alias: (_)? @here))

(class_declaration name: (_) @name (base_clause)? @bases (class_interface_clause)? @bases body: (_) @members) @class
(interface_declaration name: (_) @name (base_clause)? @bases body: (_) @members) @class
(trait_declaration name: (_) @name body: (_) @members) @class
(enum_declaration name: (_) @name (class_interface_clause)? @bases body: (_) @members) @class

(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @function
(method_declaration name: (_) @name return_type: (_)? @type body: (_)? @body) @function

(use_declaration . (_) @name) @field @inherited
(method_declaration parameters: (_ (property_promotion_parameter type: (_)? @type name: (_ (name) @name)) @field))
(property_declaration type: (_)? @type (property_element name: (_ (name) @name))) @field
(const_declaration (const_element . (name) @name)) @variable
(enum_case name: (_) @name) @field
