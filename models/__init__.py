"""What is known and learned. Tables in, tables out: no HTTP, SQL, Celery or Speckle."""
