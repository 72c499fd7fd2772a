"""The sources of knowledge. Each is a function from an inquiry and a detail to pieces."""
