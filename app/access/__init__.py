"""Site keys, sign-in links, and who may see whom."""
