"""Where a catalog lives. `store.py` is the interface; SQLite and PostgreSQL each meet it."""
