"""One module per command or group, each with a Typer `app`.

All are loaded for `wythe --help`, so each imports what it needs inside its functions.
"""
