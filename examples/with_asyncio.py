"""Extract several URLs at once under asyncio, and print a line of JSON for each.

python examples/with_asyncio.py https://example.com/one https://example.com/two
"""

import asyncio
import json
import sys

import harvester


async def report(url: str, fetcher: harvester.AsyncFetcher) -> None:
    try:
        article = await harvester.aextract(url, fetcher=fetcher)
    except harvester.HarvesterError as error:
        print(error, file=sys.stderr)
    else:
        print(json.dumps(article.to_dict(["url", "title", "published", "summary"])))


async def main(urls: list[str]) -> None:
    async with harvester.AsyncFetcher(timeout=20) as fetcher:
        await asyncio.gather(*(report(url, fetcher) for url in urls))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
