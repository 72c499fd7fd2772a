"""The routes, by subject. Each module adds its own to the table with `@route`."""
