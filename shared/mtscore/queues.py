"""The names of the queues that shards wait in. A worker runs only the shards of its own queues."""

import re

from mtscore.errors import InputError

DEFAULT_QUEUE = "default"


def check_queue(name: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,59}", name):
        raise InputError(f"{name!r} cannot name a queue. Use up to 60 letters, digits, _ and -.")
    return name
