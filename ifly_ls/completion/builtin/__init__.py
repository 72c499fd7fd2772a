"""The built-in language model, as one more voice in the ranking of grey text."""
