"""A member's progress and problems."""

from __future__ import annotations

import mmap
import time

from belfry._settings import log

_MAX_PROBLEMS = 100
_MAX_TEXT = 400


def clip(value: object) -> str:
    try:
        return str(value)[:_MAX_TEXT]
    except Exception:
        return type(value).__name__


def timestamp(epoch_seconds: float) -> str:
    whole, millis = divmod(int(epoch_seconds * 1000), 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(whole)) + f".{millis:03}Z"


def shared_number() -> memoryview[float]:
    """One number, at index 0, that this process shares with those that it forks."""
    return memoryview(mmap.mmap(-1, 8)).cast("d")


class Health:
    """Takes no lock, so that any thread, a signal handler or a forked child may call it."""

    def __init__(self, stall_after: float) -> None:
        self._stall_after = stall_after
        self._last_progress = shared_number()
        self._stall: tuple[float, str] | None = None
        self._problems: dict[str, str] = {}
        self._overflow_logged = False

    def progress(self) -> None:
        self._last_progress[0] = time.monotonic()

    def problem(self, key: object, summary: object) -> None:
        name = _problem_name(key)
        if name in self._problems or len(self._problems) < _MAX_PROBLEMS:
            self._problems[name] = clip(summary).strip() or name
        elif not self._overflow_logged:
            self._overflow_logged = True
            log.warning("%d problems are open, so further ones are not reported", _MAX_PROBLEMS)

    def solved(self, key: object) -> None:
        self._problems.pop(_problem_name(key), None)

    def record(self) -> dict[str, object]:
        """A heartbeat's fields, equal for as long as nothing changes. For the reporting thread."""
        record: dict[str, object] = {}
        # Two threads may both have added the last problem.
        problems = list(self._problems.copy().items())[:_MAX_PROBLEMS]
        if problems:
            record["problems"] = [{"key": key, "summary": text} for key, text in problems]
        if self._stall_after:
            record["stallAfterMs"] = max(1, round(self._stall_after * 1000))
            last = self._last_progress[0]
            idle = time.monotonic() - last
            if idle > self._stall_after:
                if self._stall is None or self._stall[0] != last:
                    self._stall = (last, timestamp(time.time() - idle))
                record["stalledSince"] = self._stall[1]
        return record


def _problem_name(key: object) -> str:
    return clip(key).strip() or "problem"
