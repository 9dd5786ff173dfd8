"""Settings, the database, the queue, and the operations that api, workers and cli share."""
