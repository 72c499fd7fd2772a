"""The tables of a database or of a .sql file. No row is ever read."""
