"""The thread that sends one process's heartbeats, and then its farewell."""

from __future__ import annotations

import contextlib
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator, Mapping

from belfry._health import Health, timestamp
from belfry._http import Endpoint, RequestFailed
from belfry._settings import log

# Looking for changes, instead of being woken by them, keeps progress() free of locks, and bounds
# the requests of a worker whose problems change in a tight loop.
_POLL_SECONDS = 0.2
_FIRST_RETRY_SECONDS = 0.25
_FAREWELL_RETRY_SECONDS = 300


class Reporter:
    """Other threads, and signal handlers, may call `end` and `wait`. The rest is the thread's."""

    def __init__(
        self, endpoint: Endpoint, identity: Mapping[str, str], timeout: float, health: Health
    ) -> None:
        self._endpoint = endpoint
        self._label = f"{identity['group']}/{identity['member']}"
        self._pid = os.getpid()
        self._origin = {
            **identity,
            "host": socket.gethostname(),
            "pid": self._pid,
            "started": timestamp(time.time()),
        }
        self._started = time.monotonic()
        self._timeout = timeout
        self._interval = min(10.0, timeout / 4)
        self._health = health
        self._ends: list[tuple[Mapping[str, object], float]] = []
        # A bare lock, because a signal handler that interrupts Event.set() deadlocks in its own.
        self._wake = threading.Lock()
        self._wake.acquire()
        self._logged_statuses: set[int | None] = set()
        self._thread = threading.Thread(target=self._run, name="belfry-member", daemon=True)

    def start(self) -> None:
        with _signals_blocked():
            self._thread.start()

    def end(self, outcome: Mapping[str, object]) -> None:
        """Has the farewell sent. The first call decides what it says."""
        self._ends.append((outcome, time.monotonic()))
        with contextlib.suppress(RuntimeError):
            self._wake.release()

    def wait(self, linger: float) -> bool:
        """Waits until `linger` after the end, and says whether the thread has finished."""
        if self._thread.is_alive():
            self._thread.join(max(0.0, self._ends[0][1] + linger - time.monotonic()))
        return not self._thread.is_alive()

    def _run(self) -> None:
        self._send_heartbeats()
        if self._in_own_process():
            self._send_farewell(*self._ends[0])

    def _in_own_process(self) -> bool:
        # Under gevent this thread is a greenlet, which a fork copies.
        return os.getpid() == self._pid

    def _send_heartbeats(self) -> None:
        sent = None
        due = 0.0
        retry = 0.0
        while not self._ends and self._in_own_process():
            record = self._health.record()
            now = time.monotonic()
            if now >= due or (record != sent and not retry):
                sent = record
                timeout = f"{round(self._timeout * 1000)}ms"
                failure = self._post("/v1/heartbeats", {"timeout": timeout, **record})
                if failure is None:
                    retry = 0.0
                elif failure.temporary:
                    retry = min(self._interval, retry * 2 or _FIRST_RETRY_SECONDS)
                else:
                    retry = self._interval
                due = now + (retry or self._interval)
            self._wake.acquire(timeout=min(_POLL_SECONDS, max(0.01, due - time.monotonic())))

    def _send_farewell(self, outcome: Mapping[str, object], ended: float) -> None:
        uptime = round((ended - self._started) * 1000)
        while self._in_own_process():
            age = time.monotonic() - ended
            times = {"ageMs": round(age * 1000), "uptimeMs": uptime}
            failure = self._post("/v1/farewells", {**outcome, **times})
            if failure is None or not failure.temporary or age > _FAREWELL_RETRY_SECONDS:
                return
            time.sleep(min(self._interval, max(_FIRST_RETRY_SECONDS, age / 4)))

    def _post(self, path: str, fields: Mapping[str, object]) -> RequestFailed | None:
        """Logs each kind of failure once, until a request succeeds again."""
        try:
            self._endpoint.post(path, {**self._origin, **fields}, min(3.0, self._timeout / 2))
        except RequestFailed as error:
            failure = error
        except Exception as error:
            # Such as a test's ban on sockets. If this thread ended, a live worker would look dead.
            failure = RequestFailed(f"the request raised {type(error).__name__}")
        else:
            if self._logged_statuses:
                self._logged_statuses.clear()
                log.info("%s reports to Belfry again", self._label)
            return None
        if failure.status not in self._logged_statuses:
            self._logged_statuses.add(failure.status)
            level = logging.WARNING if failure.temporary else logging.ERROR
            log.log(level, "%s cannot report to Belfry: %s", self._label, str(failure))
        return failure


@contextlib.contextmanager
def _signals_blocked() -> Iterator[None]:
    """A thread that starts in here inherits the mask, so it takes none of the host's signals."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)
