"""A course, and a class of made-up students who have been working through it."""
