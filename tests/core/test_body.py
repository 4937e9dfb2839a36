"""What belongs in a body and what does not, in each of several layouts."""

import json

import pytest

import harvester
from tests.core.pages import LAST, LAYOUTS, LEAD, MIDDLE, TITLE, URL, page

STANDFIRST = "Audit finds years of double billing at the harbour, and officials promise a review"
OTHER = (
    "Detectives arrested the banker Corvin Hale on Monday, on suspicion of moving stolen "
    "money through a chain of shell companies in three countries."
)
CAPTION = "A dredger at work in the outer harbour, where the channel has silted up badly."
CARD = '<div><h4><a href="/s/{0}">Banker held in laundering raid {0}</a></h4><p>{1} {0}</p></div>'
COMMENT = '<div class="comment"><b>reader{0}</b><p>{1} I have said so {0} times. {1}</p></div>'

KEPT = {
    "standfirst": ({"top": f'<p class="standfirst">{STANDFIRST}</p>'}, [STANDFIRST]),
    "standfirst-as-heading": ({"top": f"<h2>{STANDFIRST}</h2>"}, [STANDFIRST]),
    "lead-in-own-container": ({"top": f"<div><div><p>{OTHER}</p></div></div>"}, [OTHER]),
    "one-word-paragraph": ({"inside": "<p>Nobody noticed.</p>"}, ["Nobody noticed."]),
    "short-last-paragraph": (
        {"end": "<p>The police declined to comment.</p>"},
        ["The police declined to comment."],
    ),
    "subheading": ({"inside": "<h2>The response</h2>"}, ["The response"]),
    "bold-subheading": ({"inside": "<p><strong>The response</strong></p>"}, ["The response"]),
    "short-list": ({"inside": "<ul><li>Oslo</li><li>Riga</li></ul>"}, ["Oslo", "Riga"]),
    "closing-list": (
        {"end": "<p>The firms named are:</p><ul><li>Alder Marine</li><li>Brix BV</li></ul>"},
        ["The firms named are:", "Alder Marine", "Brix BV"],
    ),
    "list-with-a-link": (
        {
            "inside": '<ol><li>Stop all payments</li><li><a href="/r">Report</a> it at once</li></ol>'
        },
        ["Stop all payments", "Report it at once"],
    ),
    "definitions": (
        {"inside": "<dl><dt>Fine</dt><dd>EUR 40,000</dd></dl>"},
        ["Fine", "EUR 40,000"],
    ),
    "table": (
        {"inside": "<table><tr><th>Year<th>Paid<tr><td>2021<td>1.2<tr><td>2022<td>3.4</table>"},
        ["Year\tPaid\n2021\t1.2\n2022\t3.4"],
    ),
    "closing-table": (
        {"end": "<table><tr><th>Year<th>Paid<tr><td>2021<td>1.2<tr><td>2022<td>3.4</table>"},
        ["Year\tPaid\n2021\t1.2\n2022\t3.4"],
    ),
    "quote": ({"inside": "<blockquote>We were misled.</blockquote>"}, ["We were misled."]),
    "code": ({"inside": "<pre>if paid:\n    stop()</pre>"}, ["if paid:\n    stop()"]),
    "code-under-a-toolbar": (
        {"inside": '<div class="toolbar"><pre>pip install dredge</pre></div>'},
        ["pip install dredge"],
    ),
    "short-sentence-in-wrappers": ({"inside": "<div><div><span>Why?</span></div></div>"}, ["Why?"]),
    "lone-line": ({"inside": "<div>Case 2024/118</div>"}, ["Case 2024/118"]),
    "code-line-by-line": (
        {"inside": "<pre><div>a = 1</div><div>b = 2</div></pre>"},
        ["a = 1\nb = 2"],
    ),
    "linked-sentence": ({"inside": f'<p><a href="/x">{OTHER}</a></p>'}, [OTHER]),
    "drop-cap": (
        {"inside": '<p><span class="cap">T</span>he board met twice in May.</p>'},
        ["The board met twice in May."],
    ),
    "power": (
        {"inside": "<p>It moved 10<sup>6</sup> m<sup>3</sup> of silt.</p>"},
        ["It moved 10⁶ m³ of silt."],
    ),
    "linked-footnote": (
        {"inside": '<p>It cost 250<sup><a href="#n">3</a></sup> a day.</p>'},
        ["It cost 250³ a day."],
    ),
    "soft-hyphen": (
        {"inside": "<p>The har&shy;bour stayed&nbsp;open<wbr>.</p>"},
        ["The harbour stayed open."],
    ),
    "fold": (
        {
            "inside": f'<h3>What happened?</h3><div class="accordion-body" hidden><p>{OTHER}</p></div>'
        },
        ["What happened?", OTHER],
    ),
    "subscribers-in-the-story": (
        {"end": "<p>Subscribers to his newsletter lost about two million.</p>"},
        ["Subscribers to his newsletter lost about two million."],
    ),
    "opens-like-a-teaser": (
        {
            "inside": '<p>Related charges <a href="/c">were filed against two harbour pilots in May</a>.</p>'
        },
        ["Related charges were filed against two harbour pilots in May."],
    ),
    "agency-in-the-story": (
        {"inside": f'<img src="a.jpg"><p>Getty Images was not involved. {OTHER}</p>'},
        [f"Getty Images was not involved. {OTHER}"],
    ),
    "closing-list-under-a-heading": (
        {
            "end": '<h2>Notes to editors</h2><ol><li><a href="/f.pdf">Final Notice</a> for Brix BV.'
            "<li>The fine includes a 30% discount.</ol>"
        },
        ["Notes to editors", "Final Notice for Brix BV.", "The fine includes a 30% discount."],
    ),
    "nested-list": (
        {"inside": "<ul><li>Oslo<ul><li>East quay</li></ul></li><li>Riga</li></ul>"},
        ["Oslo", "East quay", "Riga"],
    ),
    "corrected-number": (
        {"inside": "<p>It cost <del>40</del><ins>30</ins> euros a day.</p>"},
        ["It cost 30 euros a day."],
    ),
    "question-of-a-fold": (
        {"inside": f"<details><summary>Who was held?</summary><p>{OTHER}</p></details>"},
        ["Who was held?", OTHER],
    ),
    "linked-quotation": (
        {"inside": '<p>He said: <a href="/a">“we never saw any of the warnings sent”</a></p>'},
        ["He said: “we never saw any of the warnings sent”"],
    ),
    "section-called-comments": (
        {"inside": f"<h2>Comments</h2><p>{OTHER}</p>"},
        ["Comments", OTHER],
    ),
    "about-newsletters": (
        {"inside": "<p>Staff learned of the audit from a newsletter, the union said.</p>"},
        ["Staff learned of the audit from a newsletter, the union said."],
    ),
    "closing-section": (
        {
            "end": "<section><h2>What next</h2><p>An appeal is possible within a month.</p></section>"
        },
        ["What next", "An appeal is possible within a month."],
    ),
    "closing-definitions": (
        {"end": "<dl><dt>Case number</dt><dd>2024/118</dd><dt>Status</dt><dd>Final</dd></dl>"},
        ["Case number", "2024/118", "Status", "Final"],
    ),
}
# Sentences that share words with sign-offs and appeals.
KEPT |= {
    text: ({"end": f"<p>{text}</p>"}, [text])
    for text in (
        "Reporting by the Ledger last year first revealed the payments.",
        "“We warned clients in our newsletter in May,” a spokesman said.",
        "The allegations appeared first on a blog run by a former pilot.",
        "Victims were told to follow him on Telegram for trading tips.",
        "法院认定，涉案软件的版权所有人为北方科技公司。",
    )
}
DROPPED = {
    "caption-in-italics": {"inside": '<p><img src="a.jpg"></p><p><em>A dredger at work</em></p>'},
    "closed-dialog": {
        "after": '<div class="modal" aria-hidden="true">'
        + "".join(f"<p>{n}: {OTHER}</p>" for n in range(8))
        + "</div>"
    },
    "unmarked-biography": {"end": f"<h4>About the author</h4><p>{OTHER}</p>"},
    "comments-under-the-form": {"end": f"<h3>Leave a reply</h3><p>{OTHER}</p>"},
    "byline": {"top": '<p class="byline">By Ines Varga, transport correspondent</p>'},
    "dateline": {"top": '<div><time datetime="2024-03-05">5 March 2024, 10:15</time></div>'},
    "figcaption": {
        "inside": f'<figure><img src="a.jpg"><figcaption>{CAPTION}</figcaption></figure>'
    },
    "caption-class": {"inside": f'<img src="a.jpg"><p class="wp-caption-text">{CAPTION}</p>'},
    "caption-with-credit": {"inside": f'<p><img src="a.jpg"></p><p>{CAPTION} Photo: I. Varga</p>'},
    "caption-in-frame": {"inside": f'<div><img src="a.jpg"><span>{CAPTION}</span></div>'},
    "plain-dateline": {"top": "<p>Valencia - 05 MAR 2024 - 14:20 CET</p>"},
    "plain-byline": {"top": "<p>By Ines Varga and Tom Reed</p>"},
    "caption-with-agency": {"inside": f'<p><img src="a.jpg"><br>{CAPTION} REUTERS/I. Varga</p>'},
    "caption-in-table": {
        "inside": '<table><tr><td><img src="a.jpg"><tr><td>▲ 여의도 금융감독원 전경</table>'
    },
    "labelled-link": {
        "inside": '<p>ZOBACZ: <a href="/s">Banker held in dawn laundering raid</a></p>'
    },
    "pointed-link": {
        "inside": '<p>+++ <a href="/s">Banker held in dawn laundering raid</a> +++</p>'
    },
    "dated-link": {
        "inside": '<div><a href="/s">Banker held in dawn laundering raid</a> 4 March, 10:00</div>'
    },
    "editors": {"end": "<p>Reporting by Ines Varga; Editing by Sam Hill</p>"},
    "editor-chinese": {"end": "<p>（责任编辑：王芳）</p>"},
    "reporter-korean": {"end": "<p>김민수 기자 minsu@example.org</p>"},
    "tag-line": {"end": '<p>Tags: <a href="/t/1">ports</a>, <a href="/t/2">audits</a></p>'},
    "paywall": {"end": "<p>To read the full story, subscribe or sign in.</p>"},
    "unmarked-comments": {
        "after": "<h3>3 responses</h3>"
        + "".join(f"<div><p>{n}: {OTHER}</p></div>" for n in range(3))
    },
    "read-also-without-a-link": {"inside": "<p>ALSO READ | Banker held in laundering raid</p>"},
    "advert-label": {"inside": "<p>Advertisement</p>"},
    "read-also": {"inside": '<p>Read also: <a href="/s">Banker held in laundering raid</a></p>'},
    "read-also-greek": {
        "inside": '<p><b>Διαβάστε επίσης:</b> <a href="/s">Συνελήφθη τραπεζίτης για ξέπλυμα.</a></p>'
    },
    "linked-headline": {
        "inside": '<p><a href="/s"><b>Banker held in dawn laundering raid</b></a></p>'
    },
    "related-list": {
        "end": '<h3>Related</h3><ul><li><a href="/s">Banker held in laundering raid</a></ul>'
    },
    "related-box": {"inside": f'<div class="related-story"><p>{OTHER}</p></div>'},
    "teaser-between": {"inside": CARD.format(1, OTHER)},
    "teasers-at-the-end": {
        "end": "<h3>Elsewhere</h3>" + "".join(CARD.format(n, OTHER) for n in range(3))
    },
    "teasers-outweigh": {
        "after": f"<div>{''.join(CARD.format(n, OTHER) for n in range(12))}</div>"
    },
    "comments-outweigh": {
        "after": f'<div id="comments">{"".join(COMMENT.format(n, OTHER) for n in range(15))}</div>'
    },
    "newsletter": {"end": "<p>Sign up for our morning newsletter to get the news before work.</p>"},
    "author-box": {
        "after": '<div class="author-bio"><p>Ines Varga has covered shipping and ports for the paper since 2011, and lives by the sea.</p></div>'
    },
    "share-bar": {
        "end": '<div class="share"><a href="/f">Facebook</a> <a href="/m">Email</a></div>'
    },
    "pull-quote": {
        "inside": "<blockquote>“Nobody had compared them with the survey reports”</blockquote>"
    },
    "hidden-inside": {"inside": f'<div style="display:none"><p>{OTHER}</p><p>{CAPTION}</p></div>'},
    "hidden-paragraph": {"inside": f"<p hidden>{OTHER}</p>"},
    "copy-for-phones": {"after": f'<div class="m"><p>{LEAD}</p><p>{MIDDLE}</p><p>{LAST}</p></div>'},
    "cookie-notice": {
        "after": f'<div id="cookie-banner"><p>{"We store cookies to measure visits. " * 15}</p></div>'
    },
    "next-story": {
        "after": f"<article><h1>Banker held in raid</h1><p>{OTHER}</p><p>{CAPTION} {OTHER}</p></article>"
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", KEPT)
def test_keeps(name, layout):
    parts, blocks = KEPT[name]
    before, inside, end = (blocks if key in parts else [] for key in ("top", "inside", "end"))
    text = harvester.extract(page(**parts, layout=layout), url=URL).text
    assert text.split("\n\n") == [*before, LEAD, MIDDLE, *inside, LAST, *end]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", DROPPED)
def test_drops(name, layout):
    text = harvester.extract(page(**DROPPED[name], layout=layout), url=URL).text
    assert text.split("\n\n") == [LEAD, MIDDLE, LAST]


@pytest.mark.parametrize("line", ["Date of birth: 12/03/1971", "On 12.03.2024 the port was fined."])
def test_an_opening_fact_with_a_date_is_no_dateline(line):
    story = "".join(f"<p>{text}</p>" for text in (line, LEAD, MIDDLE, LAST))
    text = harvester.extract(f"<article><h1>{TITLE}</h1><div>{story}</div></article>").text
    assert text.split("\n\n") == [line, LEAD, MIDDLE, LAST]


STORIES = {
    "one-sentence": [LEAD],
    "greek": [
        "Η λιμενική αρχή ανέστειλε τη σύμβαση, επειδή ο έλεγχος έδειξε διπλές πληρωμές.",
        "Ο ανάδοχος αρνείται τις κατηγορίες και λέει ότι θα επιστρέψει τα χρήματα.",
    ],
    "chinese": [
        "港务局周二暂停了疏浚合同，审计发现发票被重复支付。",
        "承包商否认存在不当行为，并表示将退还款项。",
    ],
    "korean": [
        "항만공사는 감사에서 이중 지급이 드러나자 준설 계약을 중단했다.",
        "업체는 혐의를 부인하며 돈을 돌려주겠다고 밝혔다.",
    ],
    "arabic": [
        "علقت هيئة الميناء عقد التجريف بعد أن كشف التدقيق عن دفع الفواتير مرتين.",
        "وينفي المقاول ارتكاب أي مخالفة، ويقول إنه سيعيد المبالغ التي وصلته بالخطأ.",
    ],
    "thai": [
        "การท่าเรือระงับสัญญาขุดลอกหลังการตรวจสอบพบว่ามีการจ่ายเงินซ้ำซ้อนมานานถึงสามปี",
        "ผู้รับเหมาปฏิเสธข้อกล่าวหา และระบุว่าจะคืนเงินที่ได้รับมาโดยผิดพลาดทั้งหมด",
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("template", ["<p>{}</p>", "{}<br><br>", "<div>{}</div>"])
@pytest.mark.parametrize("name", STORIES)
def test_short_stories_in_any_script(name, template, layout):
    story = "".join(map(template.format, STORIES[name]))
    text = harvester.extract(page(story=story, layout=layout), url=URL).text
    assert text.split("\n\n") == STORIES[name]


def test_a_headline_set_off_only_by_line_breaks():
    html = (
        f"<title>{TITLE} - Estuary Post</title><div><font size=5>{TITLE}</font><br>"
        f"05-Mar-2024<br>{LEAD}<br><br>{MIDDLE}<br><br>{LAST}</div>"
    )
    article = harvester.extract(html, url=URL)
    assert article.text.split("\n\n") == [LEAD, MIDDLE, LAST]
    assert str(article.published) == "2024-03-05"


def test_a_standfirst_in_a_banner_above_a_long_story_is_kept():
    standfirst = "Audit finds years of double billing at the harbour"
    story = [f"{text} That was in week {n}." for n in range(6) for text in (LEAD, MIDDLE, LAST)]
    html = (
        f'<header><h1>{TITLE}</h1><div class="meta"><span class="subtitle">{standfirst}</span></div>'
        '<div class="byline">By Ines Varga</div><div class="date">5 March 2024</div>'
        f'<figure><img src="a.jpg"><figcaption>{CAPTION}</figcaption></figure></header>'
        f'<article><div class="entry-content"><p>{"</p><p>".join(story)}</p></div></article>'
    )
    assert harvester.extract(html, url=URL).text.split("\n\n") == [standfirst, *story]


def test_the_title_quoted_above_the_comments_is_not_the_headline():
    html = (
        f"<title>{TITLE}</title><div><b>{TITLE}</b></div><p>{LEAD}</p><p>{MIDDLE}</p><p>{LAST}</p>"
        f'<div id="comments"><h3>One reply to {TITLE}</h3><p>{MIDDLE} I said so.</p></div>'
    )
    assert harvester.extract(html).text.split("\n\n") == [LEAD, MIDDLE, LAST]


def test_teasers_do_not_join_a_story_of_one_paragraph():
    cards = "".join(CARD.format(n, OTHER) for n in range(3))
    html = f"<div><h1>{TITLE}</h1><p>5 March 2024</p><p>{LEAD}</p></div><div>{cards}</div>"
    assert harvester.extract(html, url=URL).text == LEAD


def test_a_page_hidden_until_its_script_runs_is_read():
    html = page().replace("<main>", "<div hidden><main>").replace("</main>", "</main></div>")
    assert harvester.extract(html).text.split("\n\n") == [LEAD, MIDDLE, LAST]


@pytest.mark.parametrize(("is_free", "expected"), [(True, [LEAD, MIDDLE, LAST]), (False, [LEAD])])
def test_structured_data_completes_a_story_only_if_it_is_free(is_free, expected):
    data = {
        "@type": "NewsArticle",
        "headline": TITLE,
        "isAccessibleForFree": is_free,
        "articleBody": f"{LEAD}\n{MIDDLE}\n{LAST}",
    }
    head = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    assert harvester.extract(page(story=f"<p>{LEAD}</p>", head=head)).text.split("\n\n") == expected
