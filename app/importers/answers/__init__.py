"""Answer logs: a table with one answer a row."""
