import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from harvester.cli import main
from tests.crawler.news import config_file, index, item, lines, printed, status, story
from tests.localsite import Reply

EXAMPLE = Path(__file__).parents[2] / "examples/poll"


def test_discover_prints_feeds_sitemaps_and_links_without_fetching_articles(site, capsys):
    site.add("/robots.txt", f"Sitemap: {site.url('/map.xml')}")
    site.add(
        "/", index("/a", head='<link rel="alternate" type="application/rss+xml" href="/feed">')
    )
    site.feed(item("/b", "Bee", "2024-03-05"))
    assert printed(capsys, "discover", site.url()).splitlines() == [
        f"index\t{site.url()}",
        f"feed\t{site.url('/feed')}",
        f"sitemap\t{site.url('/map.xml')}",
        f"article\t{site.url('/a')}\t\tThe whole story of /a today",
        f"article\t{site.url('/b')}\t2024-03-05\tBee",
    ]
    options = ("--format", "urls", "--exclude", "/a$")
    assert printed(capsys, "discover", site.url(), *options) == site.url("/b") + "\n"
    assert not site.hits("/a")
    assert not Path("harvester.db").exists()


def test_discover_tells_a_wrong_call_from_a_failure(site):
    assert main(["discover", "example.com"]) == 2
    assert main(["discover", site.url("/missing")]) == 1


def test_discover_from_a_stand_in_for_common_crawl(site, capsys):
    def answer(request):
        is_count = "showNumPages" in request.path
        return Reply(json.dumps({"pages": 1} if is_count else {"url": "https://example.com/a"}))

    site.add("/collinfo.json", '[{"id": "CC-1"}]')
    site.routes["/CC-1-index"] = answer
    options = ("--common-crawl", "--index-url", site.url())
    assert printed(capsys, "discover", "example.com", *options) == "https://example.com/a\n"


def test_status_flags_quiet_sites_and_pages_without_text(site, other_site, capsys):
    for each in (site, other_site):
        each.publish("/a", story(str(each.port)))
    config_file({"url": site.url(), "quiet_after": "1ms"}, other_site.url())
    assert [each["flags"] for each in status(capsys)["sites"]] == [["never polled"]] * 2
    main(["poll", "sites.yaml", "--once"])
    for number in range(3):
        other_site.publish(f"/{number}", "<html><body><div id='app'></div></body></html>")
    main(["poll", "sites.yaml", "--once"])
    flags = [each["flags"] for each in status(capsys)["sites"]]
    assert flags == [["quiet"], ["no text", "all rejected"]]
    assert "3 pending, 1 stored" in printed(capsys, "status", "sites.yaml")


def test_a_password_in_a_site_url_is_used_but_never_kept_or_shown(site, capfd):
    site.publish("/a")
    site.publish("/broken", status=500)
    config_file(site.url().replace("://", "://me:hush@"))
    for arguments in (["poll", "--once"], ["status"], ["export"]):
        main([*arguments, "sites.yaml"])
    assert site.hits("/a")[0].headers["Authorization"]
    assert "hush" not in "".join(capfd.readouterr())
    assert not any(b"hush" in path.read_bytes() for path in Path().glob("harvester.db*"))


def test_export_formats_and_wrong_calls(site, capsys):
    site.publish("/a", story("=1+1 is the headline"))
    config_file({"url": site.url(), "name": "wire"}, outputs=[{"jsonl": "out.jsonl"}])
    main(["poll", "sites.yaml", "--once"])
    table = printed(capsys, "export", "sites.yaml", "--format", "csv", "--fields", "source,title")
    assert list(csv.reader(table.splitlines()))[1] == ["wire", "'=1+1 is the headline"]
    assert "harbour" in printed(capsys, "export", "sites.yaml", "--format", "text", "--since", "1h")
    assert main(["export", "sites.yaml", "--site", "wyre"]) == 2
    assert "did you mean 'wire'" in capsys.readouterr().err
    for own_file in ("harvester.db", "out.jsonl"):
        assert main(["export", "sites.yaml", "-o", own_file]) == 2
    with pytest.raises(SystemExit):
        main(["export", "sites.yaml", "--since", "01/02/2024"])


def test_a_watchlist_adds_companies(site):
    Path("companies.csv").write_text("name\nNorthquay Shipping\nTessera Bank\n")
    site.publish("/a", story("Northquay Shipping wins"))
    config_file(site.url(), watchlist="companies.csv", outputs=[{"jsonl": "out.jsonl"}])
    assert main(["poll", "sites.yaml", "--once"]) == 0
    assert lines("out.jsonl")[0]["companies"] == ["Northquay Shipping"]


@pytest.mark.parametrize("name", ["poll", "status", "export", "discover"])
@pytest.mark.parametrize("package", ["pydantic", "sqlalchemy"])
def test_a_missing_extra_gives_a_hint(name, package):
    script = f"import sys, harvester.cli as c; sys.modules['{package}'] = None; sys.exit(c.main())"
    done = subprocess.run([sys.executable, "-c", script, name, "x"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert ".[crawl]" in done.stderr


def test_the_example(capsys):
    serve = [sys.executable, EXAMPLE / "news_site.py", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[1]
            text = (EXAMPLE / "sites.yaml").read_text()
            Path("sites.yaml").write_text(text.replace("http://127.0.0.1:8765/", address))
            assert main(["poll", "sites.yaml", "--once"]) == 0
        finally:
            server.kill()
    rows = lines("articles.jsonl")
    assert {row["source"] for row in rows} == {"harbour-times", "exchange", "regulator"}
    assert all(row["title"] and row["published"] for row in rows)
    assert {row["url"].endswith(".pdf") for row in rows if not row["text"]} == {True}


def test_a_missing_watchlist_is_a_wrong_call(site, capsys):
    assert main(["poll", config_file(site.url(), watchlist="none.csv"), "--once"]) == 2
    assert "none.csv" in capsys.readouterr().err
