; The patterns in ../ecma follow these.
(formal_parameters [(identifier) @parameter (assignment_pattern left: (identifier) @parameter right: (_) @value)])
(field_definition property: (_) @declaration)
(jsx_attribute . (property_identifier) @key)
(jsx_text) @text
