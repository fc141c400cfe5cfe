"""Keeping a lease while its holder is busy."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mtscore.errors import MtscoreError
from mtscore.store.schema import Store

_RENEWALS_PER_LEASE = 4


@contextmanager
def renewing(store: Store, renew: Callable[[], None]) -> Iterator[None]:
    finished = threading.Event()

    def keep_renewing() -> None:
        while not finished.wait(store.lease_seconds / _RENEWALS_PER_LEASE):
            with suppress(MtscoreError):  # The holder learns of an outage or a lost lease when it next writes.
                renew()

    threading.Thread(target=keep_renewing, name="lease", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
