"""What must last: repositories, documents, users and jobs, in SQLite or PostgreSQL."""
