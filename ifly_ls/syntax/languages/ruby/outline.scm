((call method: (identifier) @_call arguments: (argument_list . (string) @module))
 (#any-of? @_call "require" "require_relative"))
((identifier) @section (#any-of? @section "private" "protected" "public"))

(module name: (_) @name body: (_)? @members) @class
(class name: (_) @name superclass: (_)? @bases body: (_)? @members) @class
(singleton_class body: (_) @scope)

(method name: (_) @name body: (_)? @body) @function
(singleton_method name: (_) @name body: (_)? @body) @function

(assignment left: (constant) @name) @variable
((call method: (identifier) @_call arguments: (argument_list (simple_symbol) @name)) @field
 (#any-of? @_call "attr_reader" "attr_writer" "attr_accessor"))
((call method: (identifier) @_call arguments: (argument_list . (_) @name @inherited)) @field
 (#any-of? @_call "include" "extend" "prepend"))
