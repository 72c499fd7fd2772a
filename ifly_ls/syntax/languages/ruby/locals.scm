[(method) (singleton_method)] @function
[(block) (do_block) (lambda)] @scope

[(method_parameters (identifier) @parameter) (block_parameters (identifier) @parameter) (lambda_parameters (identifier) @parameter)]
[(optional_parameter name: (_) @parameter) (keyword_parameter name: (_) @parameter) (splat_parameter name: (_) @parameter) (hash_splat_parameter name: (_) @parameter) (block_parameter name: (_) @parameter)]
(assignment left: (identifier) @local right: (_) @value)
[(left_assignment_list (identifier) @local) (exception_variable (identifier) @local) (for pattern: (identifier) @local)]

(pair key: (hash_key_symbol) @key)
