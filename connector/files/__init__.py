"""Users' files, read into tables and written from them."""
