import pytest

from exact_match_f1 import exact_match_score, f1_score, normalize_answer

SAME = [
    *("A|A", "(B)|B", "(A)|a.", "The The|the the", "A Tale|tale", "The A-Team|A-Team", "?|?"),
    *("7.0|7", "2.50|2.5", ".5|0.5", "1,000|1000", "1,234,567.00|1234567", "1,00,000|100000"),
    *("(2.5)|2.5", "2.5.|2.5", "−4|-4", "(–4)|-4", "+4|4", "-$5|$-5", "$1,000|1000", "1,2|1, 2"),
    *("three|3", "Twenty|20", "zero|0.0", "two-thirds|2 thirds", "½|1/2", "km²|km2"),
    *("O’Neill|O'Neill", "O´Neill|ONeill", "U.S.|US", "J. K. Rowling|JK Rowling", "Ph.D.|PhD"),
    *("**Oslo**|Oslo", "_Oslo_|`Oslo`", "“Oslo”|'Oslo'", "**C++**|c++.", "(C#)|c#", "€5|€ 5"),
    *("well-known|well known", "1990–95|1990-95", "1990—95|1990 - 95", "5%-10%|5% - 10%"),
    *("Cafe\u0301|Café", "Röntgen|Rontgen", "Łódź|Lodz", "İzmir|izmir", "à la carte|a la carte"),
    *("Straße|STRASSE", "Nguyễn|Nguyen", "Os\u00adlo\ufe0f|Oslo", "１９６４|1964", "ﬁn|fin"),
    *("《紅樓夢》|紅樓夢", "北 京|北京", "ｶﾞ|ガ", "か\u3099|が", "C++语言|C++ 语言", "ก\u200bข|กข"),
]
DIFFERENT = [
    *("|A", "the|A", "?|!", "|\u200b", "vitamin A deficiency|vitamin deficiency", "thé vert|vert"),
    *(
        "2.5|25",
        "2,5|25",
        "-4|4",
        "-.5|.5",
        "-€5|€5",
        "气温-4度|气温4度",
        "10|1",
        "100|1.00",
        ".5|5",
    ),
    *("12345678901234567890|12345678901234567891", "0.12345678901234567890|0.12345678901234567891"),
    *("1/2|12", "3:30|330", "5'10|510", "10²|102", "1½|11/2", "1e-5|1e+5", "1.2.0|1.2", "007|7"),
    *("C++|C", "C#|C", "C++|C#", "A+|A", "A+|O+", "€5|£5", "someone|some1"),
    *("कम|काम", "がく|かく", "東京|大阪", "мой|мои", "ก่า|กา", "πότε|ποτέ"),
]


@pytest.mark.parametrize("pair", SAME)
def test_same(pair):
    for prediction, reference in (pair.split("|"), pair.split("|")[::-1]):
        assert exact_match_score(prediction, reference, preset="robust") == 1
        assert f1_score(prediction, reference, preset="robust") == 1


@pytest.mark.parametrize("pair", DIFFERENT)
def test_different(pair):
    assert exact_match_score(*pair.split("|"), preset="robust") == 0


@pytest.mark.parametrize(
    ("prediction", "reference", "f1"),
    [
        ("北京市", "北京", 0.8),
        ("1998年", "1989年", 0.5),
        ("iPhone手机", "phone手机", 2 / 3),
        ("2.5米", "2.5", 2 / 3),
        ("ก่", "ข่", 0),
        ("๑๒ปี", "๒๑ปี", 0.5),
        ("서울 대학교", "서울", 2 / 3),
    ],
)
def test_tokens_in_unspaced_scripts(prediction, reference, f1):
    assert f1_score(prediction, reference, preset="robust") == pytest.approx(f1)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "A man, a plan, an idea", "man a plan idea"),
        ("en", "die hard", "die hard"),
        ("de", "Die drei, the three", "drei the three"),
        ("fr", "Les lacs du lait", "lacs lait"),
        ("fr", "l’eau d'une île", "eau ile"),
        ("it", "dell'Italia della Londra", "italia londra"),
        ("es", "La", "la"),
        ("pt", "a ac\u0327a\u0303o O+", "acao o+"),
        ("vi", "cái lá", "la"),
        ("ar", "الكتاب مالك الله", "كتاب مالك الله"),
        ("hi", "the काम", "the काम"),
        ("zh", "the 北京", "the 北京"),
    ],
)
def test_a_language_removes_its_own_articles(language, text, expected):
    assert normalize_answer(text, preset="robust", language=language) == expected


@pytest.mark.parametrize(("prediction", "score"), [("", 1), (" \n", 1), ("the", 0), (".", 0)])
def test_only_a_blank_answers_an_unanswerable_row(prediction, score):
    assert exact_match_score(prediction, [], preset="robust") == score
    assert f1_score(prediction, [], preset="robust") == score
