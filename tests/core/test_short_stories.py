"""A short story stays whole and alone, however much else stands beside it."""

import pytest

import harvester
from tests.core.pages import LAST, LAYOUTS, LEAD, MIDDLE, TITLE, URL, page

BIOGRAPHY = (
    "Ines Varga is a senior reporter at the Estuary Post, where she has covered shipping, ports "
    "and the courts since 2011. She studied law in Leiden, has twice been named regional "
    "journalist of the year, and lives by the sea with two children and an elderly dog."
)
BYLINE = '<div class="byline">By Ines Varga</div>'
PERKS = "<ul><li>Every story, on every device</li><li>Fewer adverts in the app</li></ul>"

BESIDE = {
    "offer": "<section><h2>Keep reading with Post Plus</h2><p>This article is for subscribers "
    "only. Join today and read it, with hundreds of other reports and analyses each month.</p>"
    f"{PERKS}<p>Already a subscriber? <a href='/login'>Sign in</a></p></section>",
    "offer-by-class": '<div class="paywall"><h3>Good reporting takes time</h3><p>Our newsroom of '
    "forty people works every day to find out what those in power would rather keep quiet.</p>"
    f"{PERKS}<button>Choose a plan</button></div>",
    "offer-in-plans": "<div><h3>Choose your subscription</h3><div><h4>Digital</h4><p>Unlimited "
    "access to the website and the app, for £4 a month. Cancel anytime.</p></div><div><h4>Paper "
    "and digital</h4><p>The paper at your door six days a week, and everything that we publish "
    "online, for £19 a month.</p></div></div>",
    "registration": "<div><p><b>Create a free account to continue reading</b></p><p>Registered "
    "readers get five stories a month, can save them for later and may join the discussion.</p>"
    "<form><input name=email><button>Register</button></form></div>",
    "offer-french": "<div><p>Cet article est réservé aux abonnés.</p><p>Profitez de tous nos "
    "articles, enquêtes et reportages en illimité, sur tous vos écrans, pour 1 € le premier mois."
    "</p><p>Déjà abonné ? <a href='/c'>Connectez-vous</a></p></div>",
    "offer-spanish": "<div><h3>Suscríbete para seguir leyendo</h3><p>Lee sin límites todas las "
    "noticias, los análisis y las columnas de opinión, y apoya un periodismo independiente.</p>"
    "<a href='/s'>Ver las ofertas</a></div>",
    "offer-swedish": "<div><h3>Vill du läsa vidare?</h3><p>Som prenumerant får du tillgång till "
    "alla artiklar, poddar och e-tidningen, var du än befinner dig.</p><p>Redan prenumerant? "
    "<a href='/in'>Logga in</a></p></div>",
    "offer-japanese": "<div><p>この記事は有料会員限定です。</p><p>会員に登録すると、すべての記事と"
    "解説、過去の紙面をいつでもお読みいただけます。</p><a href='/r'>今すぐ登録</a></div>",
    "donation": '<div class="support-us"><h3>Before you go</h3><p>We have no owner and no paywall, '
    "and rely on readers like you. If you can, please support our journalism with a gift today."
    "</p><p>Every contribution, however small, keeps the reporting open to all.</p></div>",
    "biography-by-class": f'<div class="author-box"><p>{BIOGRAPHY}</p></div>',
    "biography-under-a-heading": f"<h3>About the author</h3><p>{BIOGRAPHY}</p>",
    "biography-under-the-name": '<div><img src="v.jpg" alt=""><h4><a href="/author/ines-varga">'
    f"Ines Varga</a></h4><p>{BIOGRAPHY}</p></div>",
    "biography-under-about-name": f"<div><h4>About Ines Varga</h4><p>{BIOGRAPHY}</p></div>",
    "biography-by-microdata": f'<div itemprop="author" itemscope><p>{BIOGRAPHY}</p></div>',
    "biography-german": f"<div><h4>Über die Autorin</h4><p>{BIOGRAPHY}</p></div>",
}
# What is said of subscriptions and of people in the story itself.
TOLD = {
    "prices": "<h2>What it costs</h2><p>The port's data service is for subscribers only, and "
    "costs shipping firms £400 a month.</p>",
    "quoted-offer": "<blockquote><p>“Already a subscriber? Sign in to claim your refund,” the "
    "forged message read.</p></blockquote>",
    "profile": "<div><h3>Corvin Hale</h3><p>Corvin Hale has run the contractor since 2011, and "
    "was a harbour pilot before that.</p></div>",
    "company": "<h3>About Alder Marine</h3><p>Alder Marine has dredged the estuary since 1962 "
    "and employs ninety people.</p>",
    "gifts": "<div><h3>Who gave</h3><p>Each member of the board had made a "
    "donation to the contractor's charity.</p></div>",
    "letter": "<h3>Re: Case 2024/118</h3><p>The authority's letter gives the contractor thirty "
    "days to hand over its survey reports and its invoices.</p>",
    "share-offer": '<div class="offer-terms"><p>The offer is open until 4 May, and investors may '
    "subscribe for up to 500 shares each.</p></div>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", BESIDE)
def test_what_outweighs_a_short_story_is_left_out(name, layout):
    for story in ([LEAD], [LEAD, MIDDLE]):
        text = "".join(f"<p>{paragraph}</p>" for paragraph in story)
        for parts in ({"story": text + BESIDE[name]}, {"story": text, "after": BESIDE[name]}):
            html = page(top=BYLINE, layout=layout, **parts)
            assert harvester.extract(html, url=URL).text.split("\n\n") == story


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", TOLD)
def test_a_story_may_speak_of_offers_and_people(name, layout):
    text = harvester.extract(page(top=BYLINE, end=TOLD[name], layout=layout), url=URL).text
    assert text.split("\n\n") == [LEAD, MIDDLE, LAST, *harvester.Page(TOLD[name]).tree.texts]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_story_behind_an_offer_is_kept_if_the_page_has_it(layout):
    rest = f'<div class="paywall"><p>{MIDDLE}</p><p>{LAST}</p></div>'
    html = page(story=f"<p>{LEAD}</p>{BESIDE['offer']}{rest}", layout=layout)
    assert harvester.extract(html, url=URL).text.split("\n\n") == [LEAD, MIDDLE, LAST]


REPLIES = (
    "About time somebody looked at this. I worked on those boats for years and we all knew.",
    "So who signed the invoices? That is the name I want to see, and I doubt we ever will.",
    "The channel is still too shallow at low tide, so heaven knows what they were paid for.",
)
ADVERT = '<div class="ad-slot"><span>Advertisement</span></div>'
LINKS = '<div><a href="/a">Rail strike is called off</a><br><a href="/b">Ferry fares rise</a></div>'
OPENING = f"<p>{LEAD}</p><p>{MIDDLE}</p>"
REST = f"<p>{MIDDLE}</p><p>{LAST}</p>"
SHAPES = {
    "bare-text-after-an-advert": {"story": f"{OPENING}{ADVERT}{LAST}"},
    "span-after-links": {"story": f"{OPENING}{LINKS}<span>{LAST}</span>"},
    "rest-in-a-wrapper": {"story": f'<p>{LEAD}</p>{ADVERT}<div class="k2"><div>{REST}</div></div>'},
    "rest-in-another-column": {
        "story": f"<p>{LEAD}</p>",
        "after": f'{ADVERT}<div class="part-two"><p>{MIDDLE}</p><p>{LAST}</p></div>',
    },
    "rest-in-a-page-builder": {
        "story": f'<p>{LEAD}</p><div class="elementor-widget"><p>{MIDDLE}</p><p>{LAST}</p></div>'
    },
    "rest-named-after-the-contents": {"story": f'{OPENING}<div id="toc_2"><p>{LAST}</p></div>'},
    "replies-in-a-table": {
        "after": "<table>"
        + "".join(
            f"<tr><td><b>pilot{n}</b> 2004-12-27 12:4{n}<tr><td>{text}"
            for n, text in enumerate(REPLIES)
        )
        + "</table>"
    },
    "replies-signed-below": {
        "after": "".join(
            f'<div><p>{text}</p><small>Posted by <a href="/u">Sam</a> '
            f"05/03/2024 10:1{n}</small></div>"
            for n, text in enumerate(REPLIES)
        )
    },
    "replies-headed-by-the-title": {
        "after": "".join(
            f"<div><h4>Re: {TITLE} 2004-12-27 12:4{n}</h4><p>{text}</p></div>"
            for n, text in enumerate(REPLIES)
        )
    },
    "teasers-in-cells": {
        "after": "<table><tr>"
        + "".join(
            f'<td><a href="/{n}"><b>Harbour pilots speak out, part {n}</b></a><br><br>{text}'
            for n, text in enumerate(REPLIES)
        )
        + "</table>"
    },
    "offer-dutch": {
        "end": "<div><h3>Verder lezen?</h3><p>Met een abonnement leest u onbeperkt alle artikelen, "
        "op de site en in de app.</p><p>Al abonnee? <a href='/i'>Inloggen</a></p></div>"
    },
    "offer-of-membership": {
        "end": "<div><h3>Become a member</h3><p>Members get unlimited stories, a weekly letter "
        "from the editor and tickets to our events, for £5 a month.</p>"
        "<a href='/j'>Join now</a></div>"
    },
    "offer-of-a-trial": {
        "end": "<div><p>You have read all of your free articles this month.</p><p>Start your free "
        "trial today for unlimited access, and cancel any time.</p><button>Start</button></div>"
    },
    "biography-in-italics": {"end": f"<hr><p><em>{BIOGRAPHY}</em></p>"},
    "two-biographies": {
        "end": f'<div class="contributors"><div><p>{BIOGRAPHY}</p></div><div><p>'
        f"{BIOGRAPHY.replace('Ines Varga', 'Ada Reed')}</p></div></div>"
    },
    "view-count-in-a-table": {
        "top": "<table><tr><th>Date<td>2024-03-05<th>Views<td>7435<tr><th>Office<td>Audit</table>"
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", SHAPES)
def test_the_story_ends_where_it_ends(name, layout):
    html = page(**{"top": BYLINE} | SHAPES[name], layout=layout)
    assert harvester.extract(html, url=URL).text.split("\n\n") == [LEAD, MIDDLE, LAST]
