"""Celery tasks that run shards, and the processes around them."""
