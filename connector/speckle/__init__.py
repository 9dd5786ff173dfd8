"""Speckle: the client, both formats, and where each producer keeps a wall's data."""
