"""The prompt for a cursor, and the suggestions made from it."""
