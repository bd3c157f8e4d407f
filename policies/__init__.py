"""Tutoring policies in pure numpy: no database, clock, I/O or global random state."""
