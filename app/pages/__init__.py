"""Pages for students and teachers, rendered on the server."""
