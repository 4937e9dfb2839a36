import pytest

from harvester.crawler.discovery.dates import read_date


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("Mon, 03 Mar 2025 09:00:00 IST", None, "2025-03-03T09:00:00"),
        ("Mon, 03 Mar 2025 09:00:00 IST", "Asia/Kolkata", "2025-03-03T09:00:00+05:30"),
        ("Mon, 03 Mar 2025 09:00:00 CST", "Asia/Shanghai", "2025-03-03T09:00:00+08:00"),
        ("Mon, 03 Mar 2025 09:00:00 CST", None, "2025-03-03T09:00:00-06:00"),
        ("Tue, 04/03/2025 - 09:00", None, "2025-03-04T09:00:00"),
        ("Tue, 03/04/2025 - 09:00", None, "2025-03-04T09:00:00"),
        ("Di., 03.04.2025 - 09:00", None, None),
        ("20250301090000", "Asia/Seoul", "2025-03-01T09:00:00+09:00"),
    ],
)
def test_a_feed_date_that_could_be_read_two_ways(text, zone, expected):
    moment = read_date(text, zone)
    assert (moment and moment.isoformat()) == expected
