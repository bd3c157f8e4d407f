"""The teacher's pages: a class at a glance, its students, and the chapters set for it."""
