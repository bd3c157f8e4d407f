"""Changes to students' records made outside practice, such as loading answers in bulk."""
