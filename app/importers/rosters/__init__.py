"""Class lists, as Moodle, Pronote and spreadsheets export them."""
