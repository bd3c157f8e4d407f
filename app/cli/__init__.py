"""The `bachot` command."""
