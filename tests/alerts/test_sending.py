"""The bot's parts, where the whole would take minutes or hide what is checked."""

import asyncio
import logging
import selectors
import time
import traceback
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.alerts import Watchlist
from harvester.alerts.tables import open_tables
from harvester.alerts.telegram import messages, outbox
from harvester.alerts.telegram.chats import Chats, Followed
from harvester.alerts.telegram.client import Client, TelegramError
from harvester.alerts.telegram.sender import Sender
from harvester.crawler import Config, Record
from harvester.crawler.config.settings import TelegramSettings
from harvester.crawler.store.threaded import Store
from tests.alerts.stand_in import TOKEN, refusal
from tests.localsite import Reply


def settings(telegram):
    return TelegramSettings(token=TOKEN, api_url=telegram.url("/"), public=True)


def record(fetched_at=None, companies=(), **fields):
    fetched_at = fetched_at or datetime.now(UTC)
    return Record(id="1", source="site", fetched_at=fetched_at, fields=fields, companies=companies)


def fast_loop(speed):
    class Selector(selectors.DefaultSelector):
        def select(self, timeout=None):
            return super().select(timeout and timeout / speed)

    loop = asyncio.SelectorEventLoop(Selector())
    loop.time = lambda: time.monotonic() * speed
    return loop


def send_all(telegram, tmp_path, queued, speed=1):
    """Send (chat, text) pairs, with the sender's and the stand-in's clocks running fast."""
    url = f"sqlite:///{tmp_path}/store.db"
    open_tables(url).dispose()

    async def main():
        telegram.clock = asyncio.get_running_loop().time
        async with Store(url) as store, Client(settings(telegram)) as client:
            for chat, text in queued:
                await store.run(outbox.put_reply, chat, text)
            chats = Chats(settings(telegram), Watchlist([]))
            async with asyncio.TaskGroup() as tasks:
                Sender(client, store, chats, tasks).wake(chat for chat, _ in queued)
                while await store.run(outbox.waiting_chats):
                    await asyncio.sleep(0.05 * speed)
                raise EOFError

    with asyncio.Runner(loop_factory=lambda: fast_loop(speed)) as runner:
        with pytest.raises(ExceptionGroup) as ending:
            runner.run(main())
        assert ending.group_contains(EOFError)
    assert not telegram.violations


def test_many_chats_stay_within_the_overall_limit(telegram, tmp_path):
    send_all(telegram, tmp_path, [(chat, "news") for chat in range(1, 71)])
    assert list(telegram.texts.values()) == [["news"]] * 70


def test_a_group_gets_twenty_messages_a_minute_in_order(telegram, tmp_path):
    texts = [str(number) for number in range(22)]
    send_all(telegram, tmp_path, [(-1, text) for text in texts], speed=10)
    assert telegram.texts[-1] == texts


def test_passing_errors_are_retried_and_a_refused_message_is_skipped(telegram, tmp_path):
    replies = [
        refusal(429, "Too Many Requests", retry_after=7),
        Reply("<h1>Forbidden by proxy</h1>", 403),
        refusal(502, "Bad Gateway"),
        None,
        refusal(400, "Bad Request: something new"),
        None,
    ]
    telegram.trouble[1] = lambda: replies.pop(0)
    send_all(telegram, tmp_path, [(1, "a"), (1, "b"), (1, "c")], speed=10)
    assert telegram.texts[1] == ["a", "c"]
    assert telegram.attempts[1][1] - telegram.attempts[1][0] >= 7


def test_an_article_is_announced_once_and_not_to_later_subscribers(telegram, store_url):
    engine = open_tables(Config.from_dict({"store": store_url, "sites": ["http://a/"]}).store)
    chats = Chats(settings(telegram), Watchlist([]))
    with engine.begin() as connection:
        chats.add(connection, -1002003004005, Followed("oil"))
        before = datetime.now(UTC) - timedelta(minutes=1)
        assert not chats.announce(connection, [record(before, title="Oil")])
        chats.move(connection, -1002003004005, -1002003004006)
        assert chats.announce(connection, [record(title="Oil 😀")]) == {-1002003004006}
        assert not chats.announce(connection, [record(title="Oil 😀")])
        assert outbox.first(connection, -1002003004006)[1].startswith("Oil 😀")
    engine.dispose()


@pytest.mark.parametrize(
    "reply", [None, Reply(TOKEN, 302, {"Location": f"/bot{TOKEN}/"}), refusal(400, TOKEN)]
)
def test_the_token_reaches_no_log_or_error(telegram, caplog, reply):
    telegram.routes[f"/bot{TOKEN}/getMe"] = lambda _: reply
    caplog.set_level(logging.DEBUG)

    async def main():
        async with Client(settings(telegram)) as client:
            await client.call("getUpdates")
            await client.call("getMe")

    with pytest.raises(TelegramError) as caught:
        asyncio.run(main())
    assert "/getUpdates" in caplog.text and caught.value.__context__ is None
    assert TOKEN.partition(":")[2] not in caplog.text + "".join(
        traceback.format_exception(caught.value)
    )


LONG = st.builds(str.__mul__, st.sampled_from(["a", "😀", "한 ", "x\n"]), st.integers(0, 5000))


@given(LONG, LONG, LONG, st.integers(1, 3900))
def test_every_message_fits_and_an_alert_keeps_its_link(title, summary, company, length):
    url = "https://example.com/" + "x" * length
    alert = messages.alert(record(title=title, summary=summary, url=url, companies=[company]), "t")
    assert alert.endswith(url)
    for text in [alert, *messages.split(summary + title)]:
        assert 0 < len(text.encode("utf-16-le")) // 2 <= 4096
