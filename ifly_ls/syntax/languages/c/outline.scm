(preproc_include path: (_) @module)
(preproc_def name: (_) @name value: (_)) @macro
(preproc_function_def name: (_) @name) @macro
(linkage_specification body: (declaration_list) @scope)
(linkage_specification body: [(function_definition) (declaration)]) @wrapper

(function_definition type: (_)? @type declarator: (_) @declarator body: (_)? @body) @function

(struct_specifier name: (_) @name body: (_) @members) @class
(union_specifier name: (_) @name body: (_) @members) @class
(enum_specifier name: (_) @name body: (_) @members) @class
(enum_specifier !name body: (_) @scope)
(enumerator name: (_) @name) @field

((type_definition type: (_ body: (_) @members) . declarator: (_) @declarator) @class (#set! around))
; The tag in `typedef struct tag {…} name` is another name for the type.
((type_definition type: (_ name: (_) @name body: (_) @body) . declarator: (type_identifier) @type) @alias
 (#not-eq? @name @type) (#set! around))
(type_definition type: (_) @type declarator: (_) @declarator) @alias

(declaration type: (_ body: (_))) @scope
(field_declaration type: (_ name: (_) body: (_))) @scope
(field_declaration type: (_ !name body: (_) @scope) !declarator)
((field_declaration type: (_ !name body: (_) @members) declarator: (_) @declarator) @class (#set! around))
(declaration type: (_)? @type declarator: (_) @declarator) @variable
(field_declaration type: (_) @type declarator: (_) @declarator) @variable
