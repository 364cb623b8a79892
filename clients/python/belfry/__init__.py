"""Lets Belfry watch a Python worker. For a Scrapy spider, see `belfry.scrapy`."""

from belfry._member import Member

__all__ = ["Member"]
