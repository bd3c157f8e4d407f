"""The Bachot service."""
