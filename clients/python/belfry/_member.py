"""The public `Member`."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable
from types import TracebackType

from belfry import _shutdown
from belfry._health import Health, clip, shared_number
from belfry._http import Endpoint
from belfry._reporter import Reporter
from belfry._settings import given_or_variable, log, seconds, trimmed

TYPE_CHECKING = False  # Importing typing and datetime would add 1 MB to a worker.
if TYPE_CHECKING:
    from datetime import timedelta


class Member:
    """A worker that Belfry watches, for the length of a `with` block.

    Leaving the block normally, or on SIGTERM or Ctrl-C, is a clean leave. An exception or an exit
    status other than 0 is a death. No method raises, and only ending waits for Belfry.

    Times are seconds, a `timedelta`, or text such as `"10m"`.

    Args:
        group: The member's group.
        name: Its name, which should stay the same across restarts. By default `host-pid`.
        stall_after: Raise `member-stalled` after this long without `progress()`. By default never.
        url: Belfry's HTTP address. By default `BELFRY_URL`.
        key: The `member-key`. By default `BELFRY_MEMBER_KEY`.
        timeout: How long a killed worker goes unnoticed. By default `BELFRY_TIMEOUT`, or 60 s.
        linger: How long ending waits for an absent Belfry. By default `BELFRY_LINGER`, or 5 s.
    """

    def __init__(
        self,
        group: str,
        name: str | None = None,
        *,
        stall_after: float | str | timedelta | None = None,
        url: str | None = None,
        key: str | None = None,
        timeout: float | str | timedelta | None = None,
        linger: float | str | timedelta | None = None,
    ) -> None:
        self._group = trimmed(group)
        self._name = trimmed(name)
        self._url = given_or_variable(url, "BELFRY_URL")
        self._key = given_or_variable(key, "BELFRY_MEMBER_KEY")
        self._timeout = seconds(
            "BELFRY_TIMEOUT", given_or_variable(timeout, "BELFRY_TIMEOUT"), 60, least=2, most=86400
        )
        self._linger = seconds("BELFRY_LINGER", given_or_variable(linger, "BELFRY_LINGER"), 5)
        self._health = Health(seconds("stall_after", trimmed(stall_after), 0))
        self._reporter: Reporter | None = None
        # The process that reports, and its session. A forked child's copy sends nothing.
        self._owner = 0
        self._session = 0
        self._identity: dict[str, str] = {}
        self._ended = shared_number()

    def start(self) -> Member:
        """Joins in the background, as `with` does. The member must then be ended by a call."""
        if self._reporter is None:
            name = self._name or f"{socket.gethostname()}-{os.getpid()}"
            self._identity = {"group": self._group, "member": name, "process": _process_id()}
            self._join()
        return self

    def progress(self) -> None:
        """Restarts the stall timer, also from a forked child. Call it for every item."""
        self._take_over_if_daemon()
        self._health.progress()

    def problem(self, key: str, summary: str) -> None:
        """Raises `member-problem`, until `solved(key)`. Up to 100 may be open."""
        self._take_over_if_daemon()
        self._health.problem(key, summary)

    def solved(self, key: str) -> None:
        """Withdraws a problem."""
        self._take_over_if_daemon()
        self._health.solved(key)

    def leave(self) -> None:
        """Ends the member cleanly. The first call that ends it decides."""
        self._end({"clean": True})

    def fail(self, reason: str) -> None:
        """Ends the member as a death, with a few words for the alert."""
        self._end(_death(reason))

    def __enter__(self) -> Member:
        return self.start()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None or _shutdown.is_requested_stop(error):
            self.leave()
        elif isinstance(error, SystemExit):
            status = _exit_status(error.code)
            self._end({"clean": status == 0, "exitStatus": status})
        else:
            # The message is left out, because it may hold anything, such as a password.
            self.fail(f"uncaught {type(error).__name__}")

    def _join(self) -> None:
        self._owner = os.getpid()
        self._session = os.getsid(0) if hasattr(os, "getsid") else 0
        self._health.progress()
        try:
            endpoint = Endpoint(self._url, self._key)
            self._ended = shared_number()
            self._reporter = Reporter(endpoint, self._identity, self._timeout, self._health)
            # First, so that no SIGTERM can fall between a heartbeat and the handler.
            _shutdown.register(self._end_with_process)
            self._reporter.start()
        except (ValueError, OSError, RuntimeError, ImportError) as error:
            self._reporter = None
            _shutdown.unregister(self._end_with_process)
            log.error("%s is not watched by Belfry: %s", self._label(), str(error))

    def _take_over_if_daemon(self) -> None:
        """A child in a session of its own, whose parent has gone, is the worker from now on."""
        if self._reporter is None or self._owner == os.getpid() or os.getsid(0) == self._session:
            return
        if self._ended[0]:
            # Belfry ignores the heartbeats of a process that has said farewell.
            self._identity = {**self._identity, "process": _process_id()}
        elif _is_running(self._owner):
            return
        self._join()

    def _end(self, outcome: dict[str, object]) -> None:
        # The middle process of a double fork exits with 0, and is not the daemon.
        if outcome.get("exitStatus") != 0:
            self._take_over_if_daemon()
        self._begin_end(outcome)
        self._finish_end()

    def _end_with_process(self, clean: bool) -> Callable[[], None]:
        self._begin_end({"clean": True} if clean else _death("exited without leave()"))
        return self._finish_end

    def _begin_end(self, outcome: dict[str, object]) -> None:
        reporter = self._reporter
        if reporter and self._owner == os.getpid():
            self._ended[0] = 1
            reporter.end(outcome)

    def _finish_end(self) -> None:
        reporter = self._reporter
        if reporter and self._owner == os.getpid():
            # Still registered meanwhile, so that a SIGTERM does not cut off the farewell.
            finished = reporter.wait(self._linger)
            self._reporter = None
            _shutdown.unregister(self._end_with_process)
            if not finished:
                log.warning(
                    "Belfry has not taken the farewell of %s, which is lost if the process ends"
                    " now. BELFRY_LINGER sets how long to wait",
                    self._label(),
                )

    def _label(self) -> str:
        return f"{self._group}/{self._identity['member']}"


def _process_id() -> str:
    return os.urandom(12).hex()


def _death(reason: str) -> dict[str, object]:
    return {"clean": False, "reason": clip(reason).strip() or "failed"}


def _exit_status(code: object) -> int:
    """The status with which Python exits for this argument of `sys.exit`."""
    if code is None:
        return 0
    # 256 would exit with 0, but was meant as a failure.
    return (code % 256 or int(code != 0)) if isinstance(code, int) else 1


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
