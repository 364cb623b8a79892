"""The Scrapy extension: `EXTENSIONS = {"belfry.scrapy.Watch": 500}`."""

from __future__ import annotations

import asyncio
import atexit
import traceback
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from scrapy import signals
from scrapy.exceptions import NotConfigured
from twisted.internet.threads import deferToThread

from belfry._member import Member
from belfry._settings import given_or_variable, seconds
from belfry._shutdown import in_asyncio_loop

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Request, Response

__all__ = ["Watch"]

_CLEAN_REASONS = (
    "finished",
    "shutdown",
    "closespider_timeout",
    "closespider_itemcount",
    "closespider_pagecount",
)
# These load a project's extensions too, but only to try something out.
_TRIAL_COMMANDS = {
    f"scrapy.commands.{name}" for name in ("bench", "check", "fetch", "parse", "shell", "view")
}
_DEFAULT_STALL_SECONDS = 600.0


class Watch:
    """Makes a crawl a member. Each item or successful response is progress.

    The member reports from its own thread, so a blocked reactor shows as a stall. It joins before
    the spider opens, so that a crawl that cannot start is reported too.
    """

    def __init__(self, crawler: Crawler) -> None:
        def setting(name: str) -> str:
            value = crawler.settings.get(name)
            return given_or_variable(
                ",".join(value) if isinstance(value, (list, tuple, set)) else value, name
            )

        self._crawler = crawler
        more_reasons = setting("BELFRY_CLEAN_REASONS").split(",")
        self._clean_reasons = {*_CLEAN_REASONS, *filter(None, map(str.strip, more_reasons))}
        self._engine_started = False
        self._succeeded = False
        self._last_status: int | None = None
        self._close_reason: str | None = None
        self._member = Member(
            setting("BELFRY_GROUP") or setting("BOT_NAME"),
            setting("BELFRY_NAME") or getattr(crawler.spider or crawler.spidercls, "name", None),
            stall_after=seconds("BELFRY_STALL", setting("BELFRY_STALL"), _default_stall(crawler)),
            url=setting("BELFRY_URL"),
            key=setting("BELFRY_MEMBER_KEY"),
            timeout=setting("BELFRY_TIMEOUT"),
            linger=setting("BELFRY_LINGER"),
        ).start()
        crawler.signals.connect(self._on_engine_started, signals.engine_started)
        crawler.signals.connect(self._on_response, signals.response_received)
        crawler.signals.connect(self._on_item, signals.item_scraped)
        crawler.signals.connect(self._on_spider_closed, signals.spider_closed)
        crawler.signals.connect(self._end_off_reactor, signals.engine_stopped)
        # A second Ctrl-C, or a component that cannot be loaded, ends Scrapy without any signal.
        atexit.register(self._end)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Watch:
        if _in_trial_command():
            raise NotConfigured
        return cls(crawler)

    def _on_engine_started(self) -> None:
        self._engine_started = True

    def _on_response(self, response: Response, request: Request) -> None:
        # A site that bans a crawler usually still serves it robots.txt.
        first_url = (request.meta.get("redirect_urls") or [request.url])[0]
        if urlsplit(first_url).path == "/robots.txt":
            return
        self._last_status = response.status
        if 200 <= response.status < 300 or response.status == 304:
            self._succeeded = True
            self._member.progress()

    def _on_item(self) -> None:
        self._member.progress()

    async def _on_spider_closed(self, reason: str) -> None:
        self._close_reason = str(reason)
        # Otherwise the engine's stop follows, once the feeds have been stored.
        if not self._engine_started:
            await self._end_off_reactor()

    async def _end_off_reactor(self) -> None:
        """Ending waits for Belfry, and other crawls may share the reactor."""
        atexit.unregister(self._end)
        if in_asyncio_loop():
            await asyncio.get_running_loop().run_in_executor(None, self._end)
        else:
            await deferToThread(self._end)

    def _end(self) -> None:
        cause = self._cause_of_death()
        if cause is None:
            self._member.leave()
        else:
            self._member.fail(cause)

    def _cause_of_death(self) -> str | None:
        reason = self._close_reason
        if not self._engine_started and reason in (None, "shutdown"):
            return "the crawl could not start"
        if reason is None:
            if self._crawler.crawling:
                return "exited in the middle of the crawl"
            reason = "shutdown"
        if reason not in self._clean_reasons:
            return reason
        if self._succeeded or (reason == "shutdown" and self._last_status is None):
            return None
        last = f" (the last was HTTP {self._last_status})" if self._last_status else ""
        return f"{reason} without one successful response{last}"


def _in_trial_command() -> bool:
    # Scrapy removes the command from sys.argv, and then runs the crawl from within that command.
    frames = traceback.walk_stack(None)
    return any(frame.f_globals.get("__name__") in _TRIAL_COMMANDS for frame, _ in frames)


def _default_stall(crawler: Crawler) -> float:
    """Longer than the crawl's own settings let it take from one response to the next."""
    settings = crawler.settings
    delay = settings.getfloat("DOWNLOAD_DELAY")
    if settings.getbool("AUTOTHROTTLE_ENABLED"):
        delay = max(delay, settings.getfloat("AUTOTHROTTLE_MAX_DELAY"))
    return max(_DEFAULT_STALL_SECONDS, 2 * delay + settings.getfloat("DOWNLOAD_TIMEOUT"))
