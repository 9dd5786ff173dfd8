"""Celery tasks, the jobs that they run, the sweeper and the poller."""
