"""Notices on a board, whose <title> and main heading name only the board."""

import pytest

import harvester

NOTICES = {
    "en": ("Enforcement notices", "Penalty imposed on Tern Brokers for screening failures",
           "The authority has imposed a penalty on Tern Brokers, which failed to screen its "
           "customers against sanctions lists for nineteen months."),
    "de": ("Bekanntmachungen", "Bußgeld gegen die Seeschwalbe Bank festgesetzt",
           "Die Aufsicht hat gegen die Seeschwalbe Bank ein Bußgeld festgesetzt, weil sie ihre "
           "Kunden neunzehn Monate lang nicht geprüft hatte."),
    "ko": ("제재 공시", "가온증권 과태료 부과 조치",
           "감독원은 가온증권에 대한 검사 결과 고객확인을 하지 않아 과태료를 부과하였습니다."),
    "ja": ("新着情報", "港証券に対する行政処分について",
           "当局は本日、港証券に対し、顧客の確認を怠っていたとして行政処分を行いました。"),
    "zh": ("行政处罚", "关于对临江证券采取责令改正措施的决定",
           "经查，临江证券未按规定履行客户身份识别义务，我局决定对其采取责令改正措施。"),
    "ru": ("Объявления", "О штрафе в отношении банка «Крачка»",
           "Регулятор сообщает о штрафе в отношении банка «Крачка», который девятнадцать месяцев "
           "не проверял своих клиентов."),
}  # fmt: skip
LABELS = {
    "en": ("Subject", "Date", "Views"),
    "de": ("Betreff", "Datum", "Aufrufe"),
    "ko": ("제목", "등록일", "조회수"),
    "ja": ("件名", "掲載日", "閲覧数"),
    "zh": ("标　　题", "发布日期", "浏览次数"),
    "ru": ("Тема", "Дата", "Просмотры"),
}
ROWS = "<dl><dt>{date}</dt><dd>2024-03-05</dd><dt>{views}</dt><dd>7435</dd></dl>"
FILES = '<ul><li><a href="/f/1">{subject}.pdf</a></li><li><a href="/f/2">2.xlsx</a></li></ul>'
LAYOUTS = {
    "table": "<h2>{board}</h2><table><tr><th>{label}</th><td>{subject}</td></tr><tr><th>{date}"
    "</th><td>2024-03-05</td><th>{views}</th><td>7435</td></tr><tr><td colspan=4>{text}</td></tr>"
    "</table>",
    "terms": "<h1>{board}</h1>" + ROWS + "<dl><dt>{label}:</dt><dd>{subject}</dd></dl>{text}",
    "lines": "<h1>{board}</h1><ul><li><b>{label}：</b>{subject}</li><li><b>{date}：</b>2024.03.05"
    "</li></ul>{text}",
    "breaks": "<h1>{board}</h1><p>{date}: 05/03/2024<br>{label}: {subject}</p>{text}",
    "bold": "<h2>{board}</h2><div><strong>{subject}</strong>" + ROWS + "{text}</div>",
    "heading": "<h2>{board}</h2><div><h4>{subject}</h4>" + ROWS + FILES + "{text}</div>",
    "class": '<h1>{board}</h1><div><p class="view_subject">{subject}</p>' + ROWS + "{text}</div>",
    "header cell": "<h3>{board}</h3><table><tr><th colspan=4>{subject}</th></tr><tr><th>{date}</th>"
    "<td>2024-03-05</td><th>{views}</th><td>7435</td></tr></table>{text}",
}


def title_of(layout, language="en", title=None):
    board, subject, text = NOTICES[language]
    label, date, views = LABELS[language]
    content = layout.format(
        board=board, subject=subject, label=label, date=date, views=views, text=f"<p>{text}</p>" * 2
    )
    return harvester.extract(
        f'<title>{title or board} | Harbour Authority</title><div id="header"><a href="/">Harbour '
        f'Authority</a><ul><li><a href="/about">About</a></li><li><a href="/board">{board}</a></li>'
        f'</ul></div><div id="content">{content}</div>'
    ).title


@pytest.mark.parametrize("language", NOTICES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_subject_is_the_title(layout, language):
    assert title_of(LAYOUTS[layout], language) == NOTICES[language][1]


@pytest.mark.parametrize(
    "layout",
    [
        "<h1>Tern Brokers fined</h1><dl><dt>Title</dt><dd>A history of screening at sea, in two "
        "volumes</dd></dl>" + ROWS + "{text}",
        "<h1>Tern Brokers fined</h1><h2>{subject}</h2>" + ROWS + "{text}",
        '<a href="/n/1">Tern Brokers fined</a><h1>Tern Brokers fined</h1><h2>{subject}</h2>'
        "<p>Published 5 March 2024</p>{text}",
        "<h1>Tern Brokers fined</h1>{text}<form><p>Subject</p><p>Tell us what you think of this "
        "penalty</p></form>" + ROWS,
    ],
)
def test_a_short_headline_stays(layout):
    assert title_of(layout, title="Tern Brokers fined") == "Tern Brokers fined"


def test_the_list_of_notices_keeps_the_name_of_the_board():
    row = '<tr><td><a href="/n/1">{subject}</a></td><td>2024-03-05</td></tr>'
    layout = (
        "<h1>{board}</h1><table><tr><th>{label}</th><th>{date}</th></tr>" + row * 5 + "</table>"
    )
    assert title_of(layout) == "Enforcement notices"


def test_a_labelled_subject_needs_no_link_to_the_board():
    layout = "<h1>Circular details</h1>" + ROWS + "<div>Subject</div><div>{subject}</div>{text}"
    assert title_of(layout, title="Circular details") == NOTICES["en"][1]


def test_a_logo_as_the_main_heading_is_not_the_title():
    subject, text = NOTICES["en"][1:]
    article = harvester.extract(
        '<title>Details | Notices | The Authority</title><h1><a href="/">The Authority</a></h1>'
        f"<h2>Notices</h2><h3>{subject}</h3><p>Date: 5 March 2024</p><p>{text}</p>"
    )
    assert article.title == subject
