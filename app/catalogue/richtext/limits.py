"""Limits on one exercise's texts, each well above real use."""

TEXT_LENGTH = 50_000  # characters in one text, not counting embedded images
EXERCISE_LENGTH = 200_000  # the same, over all the texts of an exercise
NESTING = 100  # of HTML elements
MARKDOWN_NESTING = 20  # of quotes, lists and list items
FORMULA_LENGTH = 5_000
FORMULA_NESTING = 50
