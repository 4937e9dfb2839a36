"""Crawl a site with Scrapy, and write its articles as JSON Lines.

scrapy runspider examples/scrapy_spider.py -a url=https://example.com/ -a depth=2 -O articles.jsonl
"""

from harvester.scrapy import ArticleSpider


class NewsSpider(ArticleSpider):
    name = "news"
    fields = ("url", "title", "summary", "published", "authors", "text")
