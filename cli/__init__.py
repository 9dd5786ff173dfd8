"""The `wythe` command."""
