(jsx_attribute . (property_identifier) @key)
(jsx_text) @text
