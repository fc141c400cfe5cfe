"""The Celery app. SQL holds all state, so a message is only a wake-up that may be lost or doubled."""

import os
import ssl
from urllib.parse import urlsplit

from celery import Celery

TASK = "mtscore.shard"
SOCKET_SECONDS = 4
_HARD_LIMIT_SECONDS = 3600


def queue_of(store_uuid: str, queue: str) -> str:
    """Each store has queues of its own, so that a worker on another store cannot swallow its messages."""
    return f"mtscore.{store_uuid}.{queue}"


def create_app(broker_url: str) -> Celery:
    """Flower shows the app's settings, so the store's URL is not among them."""
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # These would silently override mtscore's settings.
    app = Celery("mtscore", broker=broker_url, fixups=[])
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        # A late acknowledgement keeps a busy process from reserving a shard that an idle one could run.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_proc_alive_timeout=60,
        task_time_limit=_HARD_LIMIT_SECONDS,  # A soft limit is a signal, which a running kernel would not see.
        worker_send_task_events=True,
        task_publish_retry=False,  # The reconciler sends what is still due.
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={
            "socket_timeout": SOCKET_SECONDS,
            "socket_connect_timeout": SOCKET_SECONDS,
            "socket_keepalive": True,
        },
    )
    if urlsplit(broker_url).scheme == "rediss":
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return app
