"""Storage, written once in plain SQL, over thin SQLite and PostgreSQL dialects."""
