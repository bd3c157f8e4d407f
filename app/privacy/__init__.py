"""Export and erasure of a student's record."""
