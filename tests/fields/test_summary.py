import pytest

from tests.fields.pages import PARAGRAPHS, STORY, TITLE, meta, read

DESCRIPTION = "A broker must pay a penalty after its sanctions screening was switched off."


def test_the_pages_own_description_comes_first():
    assert read(head=meta("og:description", DESCRIPTION)).summary == DESCRIPTION


@pytest.mark.parametrize(
    "useless",
    [
        "Harbour Ledger brings you the latest news from the markets, the courts and the regulator.",
        "Breaking news, analysis and opinion from around the world, every single day.",
        "We use cookies to give you the best experience, according to our notice to customers.",
        TITLE,
        f"{TITLE} | Harbour Ledger",
        "...",
    ],
)
def test_a_slogan_a_cookie_notice_or_the_title_is_passed_over(useless):
    head = meta("og:description", useless)
    assert read(head=head).summary == PARAGRAPHS[0]
    assert read(head=head + meta("description", DESCRIPTION)).summary == DESCRIPTION


def test_the_standfirst_is_used_without_a_description():
    assert read(f'<p class="standfirst">{DESCRIPTION}</p>').summary == DESCRIPTION


def test_a_long_lead_is_cut_at_a_sentence_and_not_at_an_abbreviation():
    first = f"{PARAGRAPHS[0][:-1]} to Mr. Okoro of U.S. Bancorp."
    assert read(story=f"<p>{first} {' '.join(PARAGRAPHS[1:])}</p>").summary == first


def test_a_chinese_slogan_gives_way_to_the_lead():
    lead = "临江警方昨日通报，成功捣毁一处跨境地下钱庄，抓获犯罪嫌疑人十二名。"
    article = read(
        lang="zh",
        title="警方捣毁跨境地下钱庄_临江网",
        heading="<h1>警方捣毁跨境地下钱庄</h1>",
        head=meta("description", "临江网是本地最大的综合门户，提供时政、财经、体育和娱乐资讯。"),
        story=f"<p>{lead}</p><p>经查，该团伙以外贸公司为掩护，采取境内外对敲的方式转移资金，作案时间长达三年。</p>",
    )
    assert article.summary == lead


STANDFIRST = "The firm says that it has since replaced the tool and retrained its staff"


@pytest.mark.parametrize(
    "below",
    [
        f"<h2><p>{STANDFIRST}</p></h2><p>By Ann Okoro</p>",
        f"<h2>{STANDFIRST}</h2><time>4 June 2024</time>",
        f"<div><h3><span>{STANDFIRST}</span></h3></div><p>By Ann Okoro</p>",
        f"<h2>{STANDFIRST}</h2>",
    ],
)
def test_a_standfirst_set_as_a_heading(below):
    assert read(below).summary == STANDFIRST


@pytest.mark.parametrize(
    "parts",
    [
        {"story": f"<h2>{STANDFIRST}</h2>{STORY}<h2>What happens next</h2>{STORY}"},
        {"below": "<h2>Markets</h2><p>By Ann Okoro</p>"},
        {"below": f'<h2><a href="/other">{STANDFIRST}</a></h2><p>By Ann Okoro</p>'},
        {"below": "<h3>By Ann Okoro and Emre van Dijk in Lagos, Tuesday 4 June 2024</h3>"},
    ],
)
def test_other_headings_are_no_standfirst(parts):
    assert read(**parts).summary == PARAGRAPHS[0]
