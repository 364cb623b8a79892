"""Ends the running members when the process ends, and tells a requested stop from a failure."""

from __future__ import annotations

import atexit
import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_STOP_STATUSES = [128 + number for number in _STOP_SIGNALS]
# As in `belfry run`: for this long after a stop signal, any exit status is an answer to it.
_STOP_SECONDS = 10

# Each ends one member without waiting, given whether that is clean, and returns a call that waits.
_members: list[Callable[[bool], Callable[[], None]]] = []
_masks_before_fork: dict[int, set[int | signal.Signals]] = {}
_stop_requested_at: float | None = None


class _StopHandler:
    """Notes a stop signal, and then does what the host's own disposition would have done."""

    def __init__(self, previous: Callable[[int, FrameType | None], object] | None) -> None:
        self.previous = previous

    def __call__(self, number: int, frame: FrameType | None) -> None:
        global _stop_requested_at
        _stop_requested_at = time.monotonic()
        if self.previous:
            self.previous(number, frame)
        # A later handler that calls the one that it replaced would not have called the default.
        elif signal.getsignal(number) is self:
            gevent = sys.modules.get("gevent")
            if gevent and gevent.getcurrent() is gevent.get_hub():
                gevent.spawn(_leave_and_die, number)  # The hub may not wait.
            else:
                _leave_and_die(number)


def register(end: Callable[[bool], Callable[[], None]]) -> None:
    global _stop_requested_at
    if not _members:
        _stop_requested_at = None
    _members.append(end)
    for number in _STOP_SIGNALS:
        current = signal.getsignal(number)
        if current in (None, signal.SIG_IGN) or isinstance(current, _StopHandler):
            continue
        # Python's own handler shows as KeyboardInterrupt, and asyncio and Twisted install theirs
        # only if they find it. Inside a task, though, that exception arrives as a cancellation.
        if current is signal.default_int_handler and not in_asyncio_loop():
            continue
        with contextlib.suppress(ValueError):  # Only the main thread may set a handler.
            signal.signal(number, _StopHandler(current if callable(current) else None))


def unregister(end: Callable[[bool], Callable[[], None]]) -> None:
    with contextlib.suppress(ValueError):
        _members.remove(end)
    if not _members:
        _restore_handlers()


def in_asyncio_loop() -> bool:
    try:
        sys.modules["asyncio"].get_running_loop()
    except (KeyError, AttributeError, RuntimeError):
        return False
    return True


def is_requested_stop(error: BaseException) -> bool:
    """Whether the exception is the host's answer to SIGTERM or Ctrl-C."""
    if isinstance(error, KeyboardInterrupt) or _raised_by_stop_handler(error):
        return True
    if isinstance(error, SystemExit):
        if isinstance(error.__context__, KeyboardInterrupt):
            return True
        return _stopped_recently() or (
            _stop_requested_at is not None and error.code in _STOP_STATUSES
        )
    return type(error).__name__ == "CancelledError" and _stop_requested_at is not None


def _stopped_recently() -> bool:
    return _stop_requested_at is not None and time.monotonic() - _stop_requested_at < _STOP_SECONDS


def _raised_by_stop_handler(error: BaseException) -> bool:
    """Also recognises a handler that the host set after the member had started."""
    handlers = [_StopHandler.__call__, *map(signal.getsignal, _STOP_SIGNALS)]
    code = [getattr(handler, "__code__", None) for handler in handlers]
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code not in code:
        entry = entry.tb_next
    return entry is not None


def _leave_and_die(number: int) -> None:
    try:
        _end_all(clean=True)
    finally:
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)
        if os.getpid() == 1:
            # A container's first process is immune, and would run on unwatched.
            os._exit(128 + number)


def _end_all(clean: bool) -> None:
    waits = [end(clean) for end in _members.copy()]
    for wait in waits:
        wait()


def _restore_handlers() -> None:
    for number in _STOP_SIGNALS:
        current = signal.getsignal(number)
        if isinstance(current, _StopHandler):
            with contextlib.suppress(ValueError):
                signal.signal(number, current.previous or signal.SIG_DFL)


def _at_exit() -> None:
    interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    _end_all(clean=interrupted or _stopped_recently())


def _before_fork() -> None:
    # A new child discards the signals that a Python handler has caught so far, so one that is
    # terminated at once would live on. Hold them back until it has the host's dispositions.
    if _members:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        _masks_before_fork[threading.get_ident()] = mask


def _after_fork() -> None:
    mask = _masks_before_fork.pop(threading.get_ident(), None)
    if mask is not None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _after_fork_in_child() -> None:
    _members.clear()
    _restore_handlers()
    _after_fork()


atexit.register(_at_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
    )
