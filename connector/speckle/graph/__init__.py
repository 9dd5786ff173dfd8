"""Speckle's JSON object graph: read without its geometry, and patched in place of a round trip."""
