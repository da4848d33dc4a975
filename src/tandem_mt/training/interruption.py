"""Ctrl-C and SIGTERM, put off until the loop is between two updates."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_interruption() -> Iterator[threading.Event]:
    """The event is set by the first signal. A second one acts at once."""
    asked = threading.Event()
    can_handle = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if can_handle}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def note(*_: object) -> None:
        asked.set()
        restore()

    for number in usual:
        signal.signal(number, note)
    try:
        yield asked
    finally:
        restore()
