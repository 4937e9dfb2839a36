"""Whose date is it? Those of events and of other pages, and the labelled rows of notice boards."""

from datetime import date

import pytest

import harvester
from tests.core.pages import page
from tests.fields.pages import PARAGRAPHS, STORY, meta, read

DAY = date(2024, 6, 4)
EVENTS = [
    "<p>20 June 2024, 10:00 – 12:00</p>",
    "<p>When: Thursday 20 June 2024 at 7 pm</p>",
    "<h3>Date and time</h3><p>20 June 2024 10:00</p><h3>Venue</h3><p>Town hall</p>",
    "<p>20 June 2024 to 22 June 2024</p>",
    "<p>Termin: 20.06.2024, 18:30 Uhr</p>",
    "<p>■作業日時<br>2024年6月20日（木）午前1時から午前5時まで</p>",
    "<p>開催日：2024年6月20日</p>",
    "<p>○ 일시: 2024. 6. 20.(목) 14:00</p>",
    "<table><tr><th>접수기간</th><td>2024-06-20 ~ 2024-06-28</td></tr></table>",
    "<p>会议时间：2024年6月20日 9:30</p>",
]
LINKS = [
    '<p><a href="/news/77">Warning on false parcel messages (2018/8/8)</a></p>',
    '<p><a href="/news/77">8 August 2018: Parcel fraud</a></p>',
    '<p>See also: <a href="/news/77">Our statement of 8 August 2018</a></p>',
    '<p><a href="/files/77.pdf">Minutes, 08.08.2018 (PDF)</a></p>',
    '<p><a href="/news/77">Warning on false parcel messages</a> (8 August 2018)</p>',
    '<ul><li>2018-08-08 <a href="/news/77">Warning on false parcel messages</a></li></ul>',
    '<p>上一篇：<a href="/news/77">关于防范诈骗的通知</a> 2018-08-08</p>',
    '<p><a href="/news/77">注意喚起（2018年8月8日）</a></p>',
    '<p><a href="/news/77">보이스피싱 주의 안내(2018.8.8.)</a></p>',
    '<p><a href="/news/77">Annual report, published 8 August 2018</a></p>',
]


def story_around(line):
    return f"<p>{PARAGRAPHS[0]}</p>{line}<p>{PARAGRAPHS[1]}</p><p>{PARAGRAPHS[2]}</p>"


@pytest.mark.parametrize("line", EVENTS)
def test_an_event_does_not_date_its_notice(line):
    assert read(story=story_around(line), above="<p>4 June 2024</p>").published == DAY
    assert read(story=story_around(line)).published is None


@pytest.mark.parametrize(
    "line",
    ["<p>20 June 2024 10:00</p>", "<p>Date: 20 June 2024</p>", '<p class="date">20 June 2024</p>'],
)
def test_the_date_by_the_headline_beats_one_in_the_text(line):
    assert read(story=story_around(line), above="<p>4 June 2024</p>").published == DAY


@pytest.mark.parametrize("line", LINKS)
def test_a_link_to_another_page_does_not_date_this_one(line):
    assert read(story=STORY + line).published is None
    assert read(story=story_around(line)).published is None


@pytest.mark.parametrize(
    "line",
    [
        '<p><a href="/news/broker-fined">Tuesday, 4 June 2024</a></p>',
        '<p><a href="/2024/06/">Posted on 4 June 2024 at 10:15</a></p>',
        '<p>4 June 2024 by <a href="/people/7">Margarethe van der Westhuizen</a></p>',
        '<p><a href="/markets">Markets and regulation</a> | 4 June 2024</p>',
        "<p>4 June 2024 10:15 - 3 min read</p>",
    ],
)
def test_a_dateline_may_hold_links(line):
    assert read(line).published == DAY


@pytest.mark.parametrize("line", ["By Jane Doe, 4 June 2024", "4 June 2024 (updated 5 June 2024)"])
def test_a_dateline_may_follow_a_plain_standfirst(line):
    assert read(story=story_around(f"<p>{line}</p>")).published == DAY


def row(*cells):
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


@pytest.mark.parametrize(
    "rows",
    [
        "<dl><dt>등록일</dt><dd>2024-06-04</dd><dt>조회수</dt><dd>7435</dd></dl>",
        "<dl><dt>시행일</dt><dd>2024-05-01</dd><dt>작성일</dt><dd>24.06.04</dd></dl>",
        f"<table>{row('공고기간', '2024-06-01 ~ 2024-06-30')}{row('게시일', '2024.06.04')}</table>",
        f"<table>{row('작성자', '관리자', '날짜', '2024-06-04', '조회', '31')}</table>",
        f"<table>{row('수정일', '등록일', '조회')}{row('2024-06-09', '2024-06-04', '31')}</table>",
        f"<table>{row('成文日期', '2024-05-28')}{row('发布日期', '2024-06-04')}</table>",
        f"<table>{row('施行日', '2024年7月1日', '掲載日', '2024年6月4日')}</table>",
        f"<table>{row('Closing date', '1 July 2024')}{row('Date', '4 June 2024')}</table>",
        "<ul><li><b>등록일</b>20240604</li><li><b>조회</b>20240</li></ul>",
    ],
)
def test_a_board_dates_a_notice_in_a_labelled_row(rows):
    article = harvester.extract(
        '<html lang="ko"><title>보도자료 | 한빛감독원</title><h1><a href="/">한빛감독원</a></h1>'
        f"<div><h3>가온거래소 불완전판매 제재 조치</h3>{rows}<div>{STORY}</div></div>"
    )
    assert article.published == DAY


FAR = "<div>" + "".join(f"<p>Fact {letter}</p>" for letter in "abcdefghijklmn") + "{}</div>"


@pytest.mark.parametrize(
    ("far", "published", "modified"),
    [
        ("<p>Published on 4 June 2024</p>", DAY, None),
        ("<dl><dt>Published</dt><dd>4 June 2024</dd></dl>", DAY, None),
        ("<p>This page was last modified on 4 June 2024.</p>", None, DAY),
        ("<p>Published on 4 June 2024</p><p>Published on 9 May 2024</p>", None, None),
        ("<p>Date: 4 June 2024</p>", None, None),
        ('<p class="comment">Posted on 4 June 2024</p>', None, None),
        ("<footer>Site updated on 4 June 2024</footer>", None, None),
    ],
)
def test_far_from_the_story_only_a_sole_labelled_date_counts(far, published, modified):
    article = read(outside=FAR.format(far))
    assert (article.published, article.modified) == (published, modified)


def test_a_meta_tag_may_hold_its_date_in_value():
    assert read(head='<meta name="article:published_time" value="2024-06-04">').published == DAY


def test_a_local_time_marked_as_utc_yields_to_the_same_clock_with_an_offset():
    head = meta("article:published_time", "2024-06-04T20:00:00Z")
    article = read('<time datetime="2024-06-04T20:00:00+09:00">Tuesday</time>', head=head)
    assert article.published_at.isoformat() == "2024-06-04T20:00:00+09:00"


def test_an_undated_story_takes_no_date_from_a_link_in_an_aside_below_it():
    aside = '<aside><a href="/1">Fish market opens again</a><time>2024-02-02</time></aside>'
    assert harvester.extract(page(after=aside, layout="bare")).published is None
