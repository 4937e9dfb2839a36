"""Bylines as each language writes them. The names are invented."""

import random
import re

import pytest

from tests.fields.pages import STORY, linked, meta, read

CHINESE = "监管机构表示，该券商在长达十九个月的时间里未对客户进行制裁名单筛查，因此被处以罚款。" * 3
JAPANESE = "金融庁は、証券会社が顧客の確認を怠っていたとして、業務改善命令を出した。" * 3
KOREAN = "금융당국은 이 증권사가 열아홉 달 동안 고객 확인을 하지 않았다며 과태료를 부과했다." * 3


def cases(table):
    """Each line is `text => name; name`."""
    rows = (line.strip().partition("=>") for line in table.strip().splitlines())
    return [
        (text.strip(), tuple(filter(None, names.strip().split("; ")))) for text, _, names in rows
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    cases("""
    〔記者林志遠／台北報導〕 => 林志遠
    【記者林志遠、陳怡／高雄報導】 => 林志遠; 陳怡
    記者林志遠台北報導 => 林志遠
    港灣日報 記者歐陽志遠╱即時報導 => 歐陽志遠
    林志遠／綜合報導 => 林志遠
    2024/03/19 18:58 林志遠 陳怡君 報導 => 林志遠; 陳怡君
    編譯林志遠／綜合外電報導 => 林志遠
    文／林志遠 圖／陳怡君 => 林志遠
    文｜林志遠 => 林志遠
    主編／陳怡君．記者／林志遠 => 林志遠
    本报记者 王小明 通讯员 李华 => 王小明; 李华
    本报记者 王小明 北京报道 => 王小明
    □ 本报记者 王小明 文/图 => 王小明
    王小明/文 => 王小明
    记者 阿依古丽·买买提 => 阿依古丽·买买提
    作者：王小明 李华 来源：临江日报 => 王小明; 李华
    来源：临江日报 | 作者：王小明 | 编辑：李华 => 王小明
    作者：王小明 浏览次数：120 => 王小明
    王小明、李华 => 王小明; 李华
    王小明 => 王小明
    记者 王小明 摄 =>
    （圖／記者林志遠攝） =>
    记者了解到，罚款已缴清 =>
    央行负责人答记者问 =>
    即時新聞／綜合報導 =>
    國際中心／綜合報導 =>
    文：综合报导 =>
    作者：佚名 =>
    作者： 来源：临江日报 =>
    金融 =>
    高雄市 =>
    <span class="author">责任编辑：李华</span> =>
    政治中心／林志遠報導 => 林志遠
    港灣日報 林志遠 2019年05月03日 04:10 => 林志遠
    文丨王小明 编辑丨李华 => 王小明
    【作者】王小明 => 王小明
    作者:王小明来源:临江网 => 王小明
    作者：本报评论员 =>
    记者：您好，请介绍一下情况 =>
    记者：王部长，罚款缴清了吗？ =>
    白皮书 =>
    周一 2024-03-05 =>
    会場＝国際会議場 =>
    福島県 =>
    공유 =>
    서도윤 금융전문기자·김하늘 인턴기자 => 서도윤; 김하늘
    著者：宇野 公彦 => 宇野 公彦
    Автор — Олег Ким => Олег Ким
    نویسنده : محمد رضا وکیلی نژاد => محمد رضا وکیلی نژاد
    تقرير: ارتفاع أسعار النفط في الأسواق العالمية =>
    社會中心／林志遠、陳怡報導 => 林志遠; 陳怡
    （突發中心林志遠／新北報導） => 林志遠
    林志遠 記者 | 政治 => 林志遠
    서도윤 기자 | 승인 2024.03.05 => 서도윤
    Testo di Marta Riva, foto di Luca Neri => Marta Riva
    By Tom Reed, Political Editor, and Ann Okoro => Tom Reed; Ann Okoro
    文＝山田太郎 => 山田太郎
    取材・文／山田太郎 写真／鈴木花子 => 山田太郎
    執筆者：山田 太郎 => 山田 太郎
    山田太郎記者 => 山田太郎
    経済部記者 山田太郎 => 山田太郎
    編集委員・佐々木花子 => 佐々木花子
    <span class="author">山田太郎、鈴木花子</span> => 山田太郎; 鈴木花子
    <span class="author">この記事を書いた人</span> =>
    記者会見の概要 =>
    文：編集部 =>
    서도윤·김하늘 기자 => 서도윤; 김하늘
    워싱턴=서도윤 특파원 => 서도윤
    서도윤 경제부 기자 => 서도윤
    서도윤 논설위원 => 서도윤
    글 서도윤 기자, 사진 김하늘 기자 => 서도윤
    작성자 : 서도윤 => 서도윤
    작성자 : 관리자 =>
    사진=김하늘 기자 =>
    출입 기자 간담회 =>
    كتب: أحمد سالم وسلمى حداد => أحمد سالم; سلمى حداد
    كتب- أحمد وليد سالم: => أحمد وليد سالم
    بقلم الدكتور أحمد سالم => أحمد سالم
    إعداد: سلمى حداد، مراسلة الشؤون الاقتصادية => سلمى حداد
    تقرير: سلمى حداد تصوير: أحمد سالم => سلمى حداد
    <span class="author">فريق التحرير</span> =>
    نویسنده: سارا کریمی و رضا نادری => سارا کریمی; رضا نادری
    به قلم سارا کریمی => سارا کریمی
    گزارش از سارا کریمی => سارا کریمی
    خبرنگار: سارا کریمی عکس: رضا نادری => سارا کریمی
    रिपोर्ट: कविता जोशी और मनोज वर्मा => कविता जोशी; मनोज वर्मा
    लेखक: कविता जोशी, वरिष्ठ संवाददाता => कविता जोशी
    कविता जोशी द्वारा => कविता जोशी
    कविता जोशी की रिपोर्ट => कविता जोशी
    Written by: कविता जोशी Edited by: मनोज वर्मा => कविता जोशी
    <span class="author">विशेष संवाददाता</span> =>
    पुलिस द्वारा =>
    Текст: Ирина Белова, Олег Ким => Ирина Белова; Олег Ким
    Автор статьи: Ирина Белова => Ирина Белова
    Подготовила Ирина Белова => Ирина Белова
    Ирина Белова, специальный корреспондент => Ирина Белова
    Автор: Ирина Белова Фото: Олег Ким => Ирина Белова
    <span class="author">Отдел новостей</span> =>
    Авторка: Ірина Біла та Олег Кім => Ірина Біла; Олег Кім
    Haber: Ayşe Demir ve Can Öztürk => Ayşe Demir; Can Öztürk
    Muhabir: Ayşe Demir => Ayşe Demir
    Ayşe Demir tarafından => Ayşe Demir
    Ayşe Demir yazdı => Ayşe Demir
    Mehmet Can Öztürk | 03.04.2025 => Mehmet Can Öztürk
    <span class="author">Haber Merkezi</span> =>
    Von unserer Korrespondentin Jördis Hallweger => Jördis Hallweger
    Von Jördis Hallweger, Wirtschaftsredakteurin => Jördis Hallweger
    Propos recueillis par Odile Brandt => Odile Brandt
    Par Odile Brandt, envoyée spéciale à Lyon => Odile Brandt
    De notre correspondant Luc Morel => Luc Morel
    Par la rédaction =>
    Por Ana Ruiz y Luis Soto, corresponsales => Ana Ruiz; Luis Soto
    Por Redacción =>
    A cura di Marta Riva e Luca Neri => Marta Riva; Luca Neri
    dal nostro inviato Luca Neri => Luca Neri
    Reportagem de Ana Lopes e Rui Matos => Ana Lopes; Rui Matos
    Door onze verslaggever Bram de Wit => Bram de Wit
    Tekst: Åse Lund og Per Vik Foto: Ola Moe => Åse Lund; Per Vik
    Teksti: Aino Virta ja Eero Salo => Aino Virta; Eero Salo
    Autoři: Jana Malá a Petr Král => Jana Malá; Petr Král
    Írta: Kiss Anna és Nagy Péter => Kiss Anna; Nagy Péter
    Scris de Ana Popa și Ion Radu => Ana Popa; Ion Radu
    Opracowanie: Łucja Wrona oraz Jan Lis => Łucja Wrona; Jan Lis
    Piše: Ana Horvat => Ana Horvat
    By Staff Reporter =>
    By Our Special Correspondent =>
    By News Desk =>
    By Crime Reporter Ann Okoro => Ann Okoro
    """),
)
def test_a_line_under_the_headline(line, expected):
    assert read(f"<p>{line}</p>").authors == expected


@pytest.mark.parametrize(
    ("story", "expected"),
    cases("""
    〔記者林志遠／台北報導〕{zh}{zh} => 林志遠
    （港灣社記者林志遠台北25日電）{zh}{zh} => 林志遠
    （港灣社記者陳怡華盛頓25日專電）{zh}{zh} => 陳怡
    临江社北京3月5日电（记者王小明、李华）{zh}{zh} => 王小明; 李华
    本报讯 (记者 王小明 实习生 李华) {zh}{zh} => 王小明; 李华
    本报讯 记者王小明报道：{zh}{zh} => 王小明
    {zh}{zh}（总台记者 王小明） => 王小明
    {zh}{zh}（王小明 李华 ） => 王小明; 李华
    {zh}{zh}（林志遠／台中報導）請珍惜生命。 => 林志遠
    {zh}{zh}</p><p>（王小明） => 王小明
    {zh}{zh}（文/王小明） => 王小明
    临江社北京2月6日电 (王小明 李华){zh}{zh} => 王小明; 李华
    {zh}{zh}（完） =>
    {zh}{zh}（新华社） =>
    {zh}{zh}（责任编辑：李华） =>
    记者昨日获悉，{zh}{zh} =>
    该公司董事长（王小明）表示，{zh}{zh} =>
    【ワシントン＝山田太郎】{ja}{ja} => 山田太郎
    {ja}{ja}【山田太郎、鈴木花子】 => 山田太郎; 鈴木花子
    {ja}{ja}（ロンドン＝山田太郎） => 山田太郎
    {ja}{ja}（経済部 山田太郎） => 山田太郎
    【ロンドン＝共同】{ja}{ja} =>
    {ja}{ja}（敬称略） =>
    [서울=한빛뉴스] 서도윤 김하늘 기자 = {ko}{ko} => 서도윤; 김하늘
    [한빛경제 서도윤 기자] {ko}{ko} => 서도윤
    {ko}{ko} 서도윤 기자 seo@example.com => 서도윤
    """),
)
def test_a_credit_at_either_end_of_the_text(story, expected):
    text = story.replace("}{", "}</p><p>{").format(zh=CHINESE, ja=JAPANESE, ko=KOREAN)
    assert read(story=f"<p>{text}</p>").authors == expected


@pytest.mark.parametrize(
    ("stated", "parts", "expected"),
    [
        (
            "港灣新聞網",
            {"story": f"<p>{CHINESE}</p><p>{CHINESE}（林志遠／台中報導）</p>"},
            "林志遠",
        ),
        ("港灣新聞網", {"below": "<p>港灣新聞網 記者林志遠／台北報導</p>"}, "林志遠"),
        ("港灣新聞 實習編輯 林志遠", {}, "林志遠"),
        ("한빛일보", {"end": "<p>서도윤 기자</p>"}, "서도윤"),
        ("ao", {"below": "<p>Ann Okoro · 4 June 2024</p>"}, "Ann Okoro"),
        ("A. O.", {"below": "<p>By Ann Okoro</p>"}, "Ann Okoro"),
        ("AO", {"end": "<p>By Ann Okoro</p>"}, "Ann Okoro"),
        ("Coast Press", {"below": "<p>By Ann Okoro, Coast Press</p>"}, "Ann Okoro"),
        ("Staff Reporter", {"end": "<p>By Ann Okoro</p>"}, "Ann Okoro"),
        ("Redaktion", {"below": "<p>Ann Okoro · 4 June 2024</p>"}, "Ann Okoro"),
        ("Ann Okoro", {"below": "<p>By Business Desk</p>"}, "Ann Okoro"),
    ],
)
def test_a_person_beats_an_outlet_a_desk_or_initials(stated, parts, expected):
    for head in (meta("author", stated), linked(author={"name": stated})):
        assert read(head=head, **parts).authors == (expected,)


@pytest.mark.parametrize(
    "stated", ["Staff Writer", "News Desk", "Редакция", "編集部", "온라인뉴스팀"]
)
def test_a_job_or_desk_in_the_metadata_is_no_author(stated):
    assert read(head=meta("author", stated)).authors == ()


@pytest.mark.parametrize(
    "markup",
    [
        '<p class="authors"><span>Imke</span> <span>Varga</span>, <span>Bram R.</span> '
        "<span>van Hoorn</span></p>",
        '<p>By <a href="/author/1"><b>Imke</b> Varga</a> and <a href="/author/2"><b>Bram R.</b> '
        "van Hoorn</a></p>",
        '<ul><li class="author"><span class="first">Imke</span><span class="last">Varga</span></li>'
        '<li class="author"><span class="first">Bram R.</span><span class="last">van Hoorn</span>'
        "</li></ul>",
        '<p><span class="author"><i>Imke</i> <i>Varga</i><sup>1</sup></span>, <span class="author">'
        "<i>Bram</i> <i>R.</i> <i>van Hoorn</i><sup>2,*</sup></span></p>",
        "<p>By <span>Imke</span> <span>Varga</span> and <span>Bram R.</span> <span>van Hoorn</span>"
        "<span>Staff Writers</span></p>",
    ],
)
def test_names_whose_parts_have_elements_of_their_own(markup):
    assert read(markup).authors == ("Imke Varga", "Bram R. van Hoorn")


BIOGRAPHY = "<p>Ann Okoro is a freelance reporter who has covered the courts for ten years.</p>"


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"below": "<p>Ann Okoro</p>", "story": STORY + BIOGRAPHY + STORY * 2}, ("Ann Okoro",)),
        (
            {"below": "<p>白云间</p>", "story": f"{STORY * 2}<p>文：白云间</p>{STORY * 2}"},
            ("白云间",),
        ),
        ({"below": "<p>实习生 李华</p><p>本报记者 王小明</p>"}, ("李华", "王小明")),
        ({"below": "<p>Ann Okoro</p>", "end": "<p>Ann Okoro is the broker's owner.</p>"}, ()),
    ],
)
def test_one_line_vouches_for_another(parts, expected):
    assert read(**parts).authors == expected


def test_any_jumble_of_credits_gives_only_names_that_the_page_shows():
    bits = [
        *"／（）【】＝：、， 。·|",
        "记者",
        "報導",
        "王小明",
        "山田",
        "기자",
        "서도윤",
        "摄",
        "25日電",
    ]
    bits += ["By ", "Ann ", "van ", "and ", "<b>", "</b>", "<span class=author>", "作者", "द्वारा"]
    choose = random.Random(7).choices
    for _ in range(200):
        line = "".join(choose(bits, k=7))
        shown = re.sub(r"<.*?>| ", "", line)
        for name in read(f"<p>{line}</p>").authors:
            assert name == name.strip()
            assert name.replace(" ", "") in shown
