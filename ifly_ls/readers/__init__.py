"""Documents, web pages and database schemas as text, each within limits of time and size."""
