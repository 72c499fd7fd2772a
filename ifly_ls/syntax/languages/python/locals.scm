[(function_definition) (lambda)] @function
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(class_definition superclasses: (_)? @bases body: (_) @class)

(parameters [(identifier) @parameter (list_splat_pattern (identifier) @parameter) (dictionary_splat_pattern (identifier) @parameter)])
(lambda_parameters [(identifier) @parameter (list_splat_pattern (identifier) @parameter) (dictionary_splat_pattern (identifier) @parameter)])
(typed_parameter (identifier) @parameter type: (_) @type)
(typed_parameter [(list_splat_pattern (identifier) @parameter) (dictionary_splat_pattern (identifier) @parameter)])
(default_parameter name: (identifier) @parameter value: (_) @value)
(typed_default_parameter name: (identifier) @parameter type: (_) @type)

(assignment left: (identifier) @local type: (_)? @type right: (_)? @value)
(assignment left: [(pattern_list (identifier) @local) (tuple_pattern (identifier) @local)] right: (_) @parts)
(named_expression name: (identifier) @local value: (_) @value)
(for_statement left: (identifier) @local right: (_) @each)
(for_in_clause left: (identifier) @local right: (_) @each)
(for_statement left: (pattern_list (identifier) @local .) right: (_) @each)
(for_in_clause left: (pattern_list (identifier) @local .) right: (_) @each)
(with_item (as_pattern . (_) @entered alias: (_ (identifier) @local)))
(except_clause (as_pattern . (_) @type alias: (_ (identifier) @local)))
[(pattern_list (identifier) @local) (tuple_pattern (identifier) @local) (list_pattern (identifier) @local) (list_splat_pattern (identifier) @local)]
(as_pattern_target (tuple (identifier) @local))
(case_pattern (dotted_name . (identifier) @local .))
(function_definition name: (_) @definition return_type: (_)? @type)
(class_definition name: (_) @definition superclasses: (argument_list . (_) @type)?)
[(global_statement (identifier) @outer) (nonlocal_statement (identifier) @outer)]

((call function: (identifier) @_test arguments: (argument_list . (identifier) @narrowed (_) @type)) (#eq? @_test "isinstance"))

(keyword_argument name: (_) @key)
[(import_statement) (import_from_statement) (future_import_statement)] @import
[(type (string) @code) (type (_ (string) @code))]
((assignment left: (identifier) @_all right: (_ (string) @code)) (#eq? @_all "__all__"))
