"""Real crawls. Those of one table share a process, since Scrapy is slow to start."""

import pytest

from conftest import PATIENCE, until

SPIDERS = """
import scrapy
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.exceptions import CloseSpider

SETTINGS = {
    "EXTENSIONS": {"belfry.scrapy.Watch": 500},
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "BOT_NAME": "news",
}

def spider(name, pages, parse=lambda response: [{}], **settings):
    return type(name, (scrapy.Spider,), {
        "name": name,
        "start_urls": [os.environ["BELFRY_URL"] + "/" + page for page in pages.split()],
        "custom_settings": settings,
        "parse": lambda self, response: parse(response),
    })

def close(reason):
    raise CloseSpider(reason)

class NoDatabase:
    def open_spider(self, spider=None):
        raise OSError("secret")
"""
REFUSED = "finished without one successful response"
CRAWLS = {
    "finishes": ("'200 404'", None),
    "limited": ("'200', CLOSESPIDER_ITEMCOUNT=1", None),
    "done": ("'200', lambda r: close('done'), BELFRY_CLEAN_REASONS=['done']", None),
    "banned": ("'403'", f"{REFUSED} (the last was HTTP 403)"),
    "redirected": ("'redirect'", f"{REFUSED} (the last was HTTP 403)"),
    "unfollowed": ("'redirect', REDIRECT_ENABLED=False", f"{REFUSED} (the last was HTTP 302)"),
    "empty": ("''", REFUSED),
    "captcha": ("'200', lambda r: close('captcha')", "captcha"),
    "errors": ("'200', lambda r: 1 / 0, CLOSESPIDER_ERRORCOUNT=1", "closespider_errorcount"),
    "large": ("'200', MEMUSAGE_LIMIT_MB=1", "memusage_exceeded"),
    "unopened": ("'200', ITEM_PIPELINES={NoDatabase: 1}", "the crawl could not start"),
    "unloaded": ("'200', ITEM_PIPELINES={'missing.Pipeline': 1}", "the crawl could not start"),
}


@pytest.mark.parametrize(
    "process",
    [
        "AsyncCrawlerProcess(SETTINGS)",
        "AsyncCrawlerProcess({**SETTINGS, 'TWISTED_REACTOR_ENABLED': False})",
        "CrawlerProcess({**SETTINGS, 'TWISTED_REACTOR': None})",
    ],
    ids=["asyncio reactor", "no reactor", "default reactor"],
)
def test_how_a_crawl_ends_decides(server, python, process):
    crawls = [f"process.crawl(spider('{name}', {how}))" for name, (how, _) in CRAWLS.items()]
    source = "\n".join([SPIDERS, f"process = {process}", *crawls, "process.start()"])
    assert python(source).wait(PATIENCE) == 0
    assert {f["member"]: (f["clean"], f.get("reason")) for f in server.farewells} == {
        name: (reason is None, reason) for name, (_, reason) in CRAWLS.items()
    }
    assert {(beat["group"], beat["stallAfterMs"]) for beat in server.heartbeats} == {
        ("news", 600_000)
    }


def test_settings_come_before_variables_and_a_forced_stop_is_clean(server, python, monkeypatch):
    monkeypatch.setenv("BELFRY_GROUP", "crawlers")
    monkeypatch.setenv("BELFRY_TIMEOUT", "20")
    crawl = python(f"""{SPIDERS}
process = CrawlerProcess({{**SETTINGS, "LOG_LEVEL": "INFO", "LOG_FILE": "/dev/stdout"}})
process.crawl(spider("a", "hang", BELFRY_NAME=7, BELFRY_TIMEOUT=30))
process.crawl(spider("polite", "", DOWNLOAD_DELAY=900))
process.start()
""")
    until(lambda: "/hang" in server.paths and server.farewells)
    crawl.terminate()
    next(line for line in crawl.stdout if "Closing spider (shutdown)" in line)
    crawl.terminate()
    crawl.communicate(timeout=PATIENCE)
    beats = {(b["group"], b["member"], b["timeout"], b["stallAfterMs"]) for b in server.heartbeats}
    assert beats == {
        ("crawlers", "7", "30000ms", 600_000),
        ("crawlers", "polite", "20000ms", 1_980_000),
    }
    assert {f["member"]: f["clean"] for f in server.farewells} == {"7": True, "polite": False}


@pytest.mark.parametrize("command", ["fetch", "shell -c response"])
def test_trying_a_page_out_is_not_a_crawl(server, python, command):
    extension = 'EXTENSIONS={"belfry.scrapy.Watch": 500}'
    arguments = ["-s", extension, "-s", "TELNETCONSOLE_ENABLED=0", f"{server.url}/403"]
    assert python("", "-m", "scrapy", *command.split(), *arguments).wait(PATIENCE) == 0
    assert server.paths == ["/403"]
