"""Benchmarks that play the policies against simulated problems and students."""
