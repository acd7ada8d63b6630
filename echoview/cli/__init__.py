"""The command line: one command a file. Each imports what it needs only when it runs."""
