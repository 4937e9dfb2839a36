from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from harvester.cli import main
from harvester.crawler import Config, ConfigError
from harvester.crawler.config.schedule import Cron, page_backoff, site_backoff

SITE = "sites:\n  - url: https://example.com/\n"


def load(text, encoding="utf-8"):
    path = Path("conf/sites.yaml")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return Config.load(path)


def test_a_list_of_urls_is_enough(tmp_path):
    config = load("sites:\n  - https://example.com/\n  - url: https://b.example/\n    name: no\n")
    assert [site.source for site in config.sites] == ["example.com", "no"]
    assert sa.make_url(config.store).database == str(tmp_path / "conf/harvester.db")
    assert (config.delay, config.sites[0].backfill, config.sites[0].max_age) == (1, 100, None)


def test_paths_resolve_against_the_file(tmp_path):
    config = load(f"watchlist: c.csv\noutputs: [{{jsonl: out/a.jsonl}}, stdout]\n{SITE}")
    assert config.watchlist == tmp_path / "conf/c.csv"
    assert config.outputs[0].jsonl == tmp_path / "conf/out/a.jsonl"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evry: 10s", "did you mean 'every'"),
        ("every: soon", "like 500ms"),
        ("every: 0s", "greater than 0"),
        ("cron: 61 * * * *", "not a cron expression"),
        ("cron: 0 0 9 ? * 0", "from 1 .Sunday."),
        ("links: 'a[['", "malformed selector"),
        ("selectors: {bdy: div}", "did you mean 'body'"),
        ("include: '*news'", "not a regular expression"),
        ("timezone: Mars/Olympus", "unknown time zone"),
        ("fetch: contents", "'content'"),
        ("render: maybe", "true or false"),
        ("extractors: __import__('os').getcwd()", "cannot import"),
        ("extractors: os:getcwd", "not a harvester.Extractors"),
        ("name: ${NOT_SET_ANYWHERE}", "NOT_SET_ANYWHERE is not set"),
        ("url: https://example.org/", "given twice"),
        ("name: a: b", "not valid YAML"),
    ],
)
def test_a_mistake_is_refused_with_its_line(line, message):
    with pytest.raises(ConfigError, match=f"sites.yaml:3: .*{message}"):
        load(f"{SITE}    {line}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "sites: this key is required"),
        ("sites: []", "at least one site"),
        ("sites: [example.com]", "starting with https://"),
        (f"{SITE}  - https://example.com", "listed twice"),
        (f"{SITE}    every: 1m\n    cron: '* * * * *'", "not both"),
        (f"{SITE}outputs: [jsonl]", "jsonl: FILE"),
        (f"{SITE}outputs: [{{kafak: {{}}}}]", "did you mean 'kafka'"),
        (f"{SITE}store: harvester.db", "sqlite:///FILE"),
    ],
)
def test_other_mistakes(text, message):
    with pytest.raises(ConfigError, match=message):
        load(text)


def test_a_bad_config_is_a_wrong_call(capsys):
    assert main(["poll", "missing.yaml"]) == 2
    assert "missing.yaml" in capsys.readouterr().err


def test_secrets_come_from_the_environment_and_are_never_shown(monkeypatch):
    monkeypatch.setenv("SECRET", "hush@/:#")
    secrets = "store: postgresql://me:${SECRET}@db/news\ntelegram:\n  token: ${SECRET}\n"
    config = load(SITE + secrets)
    assert sa.make_url(config.store).password == "hush@/:#"
    assert config.telegram.token.get_secret_value() == "hush@/:#"
    assert "hush" not in repr(config)
    for text in (secrets.replace("postgresql", "oracle"), "telegram: {token: hush: [}"):
        with pytest.raises(ConfigError) as error:
            load(SITE + text)
        assert "hush" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding):
    text = f"{SITE}    name: 연합뉴스\n".replace("\n", "\r\n")
    assert load(text, encoding).sites[0].source == "연합뉴스"


@given(st.integers(0, 99), st.integers(0, 59), st.integers(1, 59))
def test_durations_add_up(hours, minutes, seconds):
    site = {"url": "https://example.com/", "every": f"{hours}h{minutes} min {seconds}S"}
    assert (
        Config.from_dict({"sites": [site]}).sites[0].every == hours * 3600 + minutes * 60 + seconds
    )


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("*/5 * * * *", "Wed 06 12:05:00"),
        ("0 0/5 * * * ?", "Wed 06 12:05:00"),
        ("30 2/10 * * * ? *", "Wed 06 12:02:30"),
        ("0 9 * * 2", "Tue 12 09:00:00"),
        ("0 0 9 ? * 2", "Mon 11 09:00:00"),
        ("0 0 9 ? * 1", "Sun 10 09:00:00"),
        ("0 0 9 ? * 7", "Sat 09 09:00:00"),
        ("0 0 9 ? * 2-6", "Thu 07 09:00:00"),
        ("0 0 9 ? * MON", "Mon 11 09:00:00"),
        ("0 0 9 ? * 6#3", "Fri 15 09:00:00"),
        ("0 0 9 ? * 6L", "Fri 29 09:00:00"),
        ("0 0 9 L * ?", "Sun 31 09:00:00"),
        ("0 9-9 * * *", "Thu 07 09:00:00"),
        ("0 09-9/2,11 * * *", "Thu 07 09:00:00"),
        ("5-5 9 9-9 3-MAR *", "Sat 09 09:05:00"),
        ("0 9 * * mon-MON", "Mon 11 09:00:00"),
        ("0 9 * * 7-7", "Sun 10 09:00:00"),
        ("0 9 * * 0-7", "Thu 07 09:00:00"),
        ("7-7 0 9-9 ? * 2-2", "Mon 11 09:00:07"),
    ],
)
def test_cron_in_both_dialects(expression, expected):
    seoul = ZoneInfo("Asia/Seoul")
    wednesday_noon = datetime(2024, 3, 6, 3, 1, tzinfo=UTC).timestamp()
    moment = datetime.fromtimestamp(Cron(expression).next_after(wednesday_noon, seoul), seoul)
    assert f"{moment:%a %d %H:%M:%S}" == expected


@given(st.floats(0.1, 1e5), st.integers(1, 10**6))
def test_back_off_grows_and_is_capped(every, failures):
    assert site_backoff(every, failures) <= site_backoff(every, failures + 1) <= 300
    assert page_backoff(every, failures) <= page_backoff(every, failures + 1) <= 3600


@pytest.mark.parametrize("day", ["2025-03-09", "2025-11-02"])
@pytest.mark.parametrize("hours_before", [1, 9, 21])
def test_cron_keeps_the_local_hour_when_clocks_change(day, hours_before):
    zone = ZoneInfo("America/New_York")
    nine = datetime.fromisoformat(f"{day}T09:00").replace(tzinfo=zone).timestamp()
    assert Cron("0 9 * * *").next_after(nine - hours_before * 3600, zone) == nine
