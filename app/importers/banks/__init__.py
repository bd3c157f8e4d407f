"""Question banks: each format's reader yields questions, which are then merged into a chapter."""
