"""What a request costs, against a bare endpoint and a textbook design."""
