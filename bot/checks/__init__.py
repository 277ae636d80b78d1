"""The checks. Each takes a Change and gives a Report."""
