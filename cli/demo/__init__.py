"""`wythe demo`: a sandbox Speckle server and Wythe, on loopback, with an invented project."""
