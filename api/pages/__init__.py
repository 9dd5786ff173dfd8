"""The pages: plain HTML over the same operations as the API."""
