"""What the REST door and the pages share."""
