"""The one place where state lives: an SQLite file, read as frozen values, changed by commands."""
