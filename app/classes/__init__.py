"""Classes: their students, teachers and chapters."""
