"""Every module here has a `router`, which is served as pages."""
