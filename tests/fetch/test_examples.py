"""The Scrapy example is the spider that test_scrapy.py runs."""

import json
import subprocess
import sys
from pathlib import Path

from tests.localsite import PARAGRAPHS, article_page

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)


def test_asyncio(site):
    urls = [site.add(f"/{title}", article_page(title)) for title in ("One", "Two")]
    done = run("with_asyncio.py", *urls, site.url("/gone"))
    assert sorted(json.loads(line)["title"] for line in done.stdout.splitlines()) == ["One", "Two"]
    assert done.stderr == f"{site.url('/gone')}: HTTP 404 Not Found\n"


def test_custom_extractor(site):
    filing = site.add("/filing", article_page("A filing", [*PARAGRAPHS, "Ref. 20231130-42"]))
    assert run("custom_extractor.py", filing).stdout.splitlines() == [
        "A filing",
        "2023-11-30 from reference Ref. 20231130-42",
    ]
    assert "2024-03-05" in run("custom_extractor.py", site.add("/story", article_page())).stdout
