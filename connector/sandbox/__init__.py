"""A stand-in Speckle server on loopback, for the demo and the tests."""
