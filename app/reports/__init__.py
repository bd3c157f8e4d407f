"""What students, teachers and authors are shown."""
