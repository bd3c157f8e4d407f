"""The student's pages: pick chapters, work through a series, see progress."""
