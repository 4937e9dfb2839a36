import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.dates import day_in_url, read_date
from tests.fields.pages import meta, read


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("Mon, 03 Mar 2025 09:00:00 IST", None, "2025-03-03T09:00:00"),
        ("Mon, 03 Mar 2025 09:00:00 IST", "Asia/Kolkata", "2025-03-03T09:00:00+05:30"),
        ("Mon, 03 Mar 2025 09:00:00 CST", "Asia/Shanghai", "2025-03-03T09:00:00+08:00"),
        ("Mon, 03 Mar 2025 09:00:00 CST", None, "2025-03-03T09:00:00-06:00"),
        ("Tue, 04/03/2025 - 09:00", None, "2025-03-04T09:00:00"),
        ("Tue, 03/04/2025 - 09:00", None, "2025-03-04T09:00:00"),
        ("Di., 03.04.2025 - 09:00", None, "2025-03-04T09:00:00"),
        ("03/04/2025 - 09:00", None, None),
        ("20250301090000", "Asia/Seoul", "2025-03-01T09:00:00+09:00"),
    ],
)
def test_a_feed_date_that_could_be_read_two_ways(text, zone, expected):
    moment = read_date(text, zone)
    assert (moment and moment.isoformat()) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4 มิถุนายน 2567", "2024-06-04"),
        ("令和6年6月4日", "2024-06-04"),
        ("Tue, 04 Jun 2567 10:00:00 +0700", "2024-06-04T10:00:00+07:00"),
        ("Tue, 04 Jun 24 10.00.00 GMT", "2024-06-04T10:00:00+00:00"),
        ("Tue, 4 June 2024 10:00 -0500", "2024-06-04T10:00:00-05:00"),
        ("Tue, 04 Jun 2024 10:00:00 +09", "2024-06-04T10:00:00+09:00"),
        ("Tue, 04 Jun 2024 10:00:00 NPT", "2024-06-04T10:00:00+05:45"),
        ("Tue, 04 06 2024 10:00:00 +0900", "2024-06-04T10:00:00+09:00"),
        ("화, 04 6월 2024 10:00:00 KST", "2024-06-04T10:00:00+09:00"),
        ("Tue Jun  4 10:00:00 +0200 2024", "2024-06-04T10:00:00+02:00"),
        ("4 Jun 24", "2024-06-04"),
        ("4 June 24 10:00 +0200", "2024-06-04T10:00:00+02:00"),
    ],
)
def test_a_feed_and_a_page_read_a_date_alike(text, expected):
    article = read(head=meta("article:published_time", text))
    assert read_date(text).isoformat() == expected
    assert (article.published_at or article.published).isoformat() == expected


def test_a_feed_may_name_the_month_in_a_rare_language():
    assert read_date("4 lipnja 2024") == date(2024, 6, 4)


@pytest.mark.parametrize(
    "text",
    [
        *(None, " ", "June 2024", "June 4 at 10", "June 4, 10:15", "Tue 4 2024", "31 Feb 2024"),
        *("0001-01-01T00:00:00", "01/01/0001", "Mon, 30 Nov -0001 00:00:00 +0000"),
        "Thu, 01 Jan 1970 00:00:00 +0000",
    ],
)
def test_a_partial_or_unset_date_is_none(text):
    assert read_date(text) is None


@given(st.datetimes(datetime(1971, 1, 1), datetime(2099, 1, 1)), st.integers(-48, 56))
def test_the_standard_forms_are_read_back(moment, quarters):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    for text in (moment.isoformat(), format_datetime(moment)):
        assert read_date(text).isoformat() == moment.isoformat()


@pytest.mark.parametrize("path", ["2024/06/04/a", "2024/jun/4/a", "2024-6-4/a", "a-2024-06-04.htm"])
def test_the_day_in_an_address(path):
    url = f"https://example.com/{path}"
    assert day_in_url(url) == read(url=url).published == date(2024, 6, 4)


@pytest.mark.parametrize("path", ["news/20120304", "2024/06/10-tips", "2024/02/30/a"])
def test_a_number_in_an_address_is_not_a_sure_day(path):
    assert day_in_url(f"https://example.com/{path}") is None


def test_a_time_element_in_a_rare_spelling():
    assert read("<time>4 June 24</time>").published == date(2024, 6, 4)


def run(code):
    command = [sys.executable, "-c", f"from harvester.dates import read_date; {code}"]
    return subprocess.run(command, capture_output=True, text=True)


def test_ordinary_values_do_not_import_dateparser():
    values = ["June 4, 2024", "June 4, 10:15", "5 min read", "0000-00-00", "No. 6/2024", "4 Jun 24"]
    code = f"import sys; list(map(read_date, {values})); print('dateparser' in sys.modules)"
    assert run(code).stdout == "False\n"


@pytest.mark.parametrize(
    "files", [{}, {"other.py": ""}, {"en.py": "words = {}"}, {"en.py": "info = {'name': 'en'}"}]
)
def test_a_change_in_dateparsers_data_fails_loudly(tmp_path, files):
    tables = tmp_path / "dateparser" / "data" / "date_translation_data"
    (tables if files else tables.parent).mkdir(parents=True)
    (tmp_path / "dateparser" / "__init__.py").touch()
    for name, content in files.items():
        (tables / name).write_text(content)
    result = run(f"import sys; sys.path.insert(0, {str(tmp_path)!r}); read_date('June 4, 2024')")
    assert "ImportError: cannot read the data of dateparser" in result.stderr
