"""Chapters, their topics and their exercises."""
