"""The sources of knowledge. Each is a function from a request and a detail to pieces."""
