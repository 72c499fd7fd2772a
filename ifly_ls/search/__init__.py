"""A query to ranked chunks, with one ranking for every store."""
