"""An ordinary spider, whose only mention of Belfry is the extension."""

import time
from typing import ClassVar

import scrapy


class News(scrapy.Spider):
    name = "news"
    custom_settings: ClassVar = {
        "EXTENSIONS": {"belfry.scrapy.Watch": 500},
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
    }

    def __init__(self, url, pages):
        super().__init__(start_urls=[f"{url}?page={page}" for page in range(int(pages))])

    def parse(self, response):
        if response.text == "hang":
            print("The reactor is blocked", flush=True)
            time.sleep(3600)
        yield {"url": response.url}
