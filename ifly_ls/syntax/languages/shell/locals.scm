(function_definition) @function

(declaration_command ["local" "declare"] [(variable_name) @local (variable_assignment name: (_) @local)])
