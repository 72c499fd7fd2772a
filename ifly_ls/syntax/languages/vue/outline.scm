; The patterns of TypeScript follow these.
((method_definition name: (_) @name body: (statement_block (return_statement (object) @members)) @body) @function
 (#eq? @name "data"))
((call_expression function: (identifier) @name arguments: (arguments . (object) @members)) @variable
 (#eq? @name "defineProps"))
((call_expression function: (identifier) @name) @variable
 (#any-of? @name "defineProps" "defineEmits" "defineExpose"))
