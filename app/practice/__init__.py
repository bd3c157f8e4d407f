"""The next exercise, its answer, and the history that both rest on."""
