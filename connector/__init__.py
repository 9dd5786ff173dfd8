"""Every way in and out: Speckle, users' files and the sandbox server."""
