"""Source text to outlines and imports. No tree-sitter node leaves this folder."""
