"""Finding the passages of a workspace that answer a question."""
