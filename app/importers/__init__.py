"""Answer logs, question banks and class lists, read from files."""
