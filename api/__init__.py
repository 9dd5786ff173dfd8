"""HTTP: the webhook listener, /api/v1 and the web pages."""
