"""The steps of the `robust` preset: Unicode, numbers, and scripts written without spaces.

The number sign is written as an escape here, because evaluate's cache hash ignores the rest of a
line after one.
"""

import re
import unicodedata
from collections.abc import Sequence

from .normalization import (
    COLLAPSE,
    CharacterMap,
    Step,
    any_of,
    articles,
    canonical,
    deleting_start,
    punctuation,
    replacing,
    replacing_words,
)

# Han, kana, Thai, Lao, Khmer and Myanmar, without their digits: numbers stay whole.
UNSPACED = (
    r"\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
    r"\u3040-\u30ff\u31f0-\u31ff\u0e00-\u0e4f\u0e80-\u0ecf\u0edc-\u0edf"
    r"\u1780-\u17df\u1000-\u103f\u104a-\u108f\u109a-\u109f"
)
_MARKS = "".join(
    character
    for start, end in ((0x300, 0x370), (0xE00, 0x10A0), (0x1780, 0x1800), (0x302A, 0x309B))
    for character in map(chr, range(start, end))
    if unicodedata.category(character)[0] == "M"
)
_PUNCTUATION = r"!-/:-@\[-`{-~"
# Defined by what they are not, because \w leaves out the vowel signs of many scripts.
_LETTER = rf"[^\s\d{_PUNCTUATION}{UNSPACED}]"
# Also digits and the signs of C++ and C sharp, but not NUL, which parts the texts of a column.
_WORD_PART = rf"[^\s\0!\"$-*,-/:-@\[-`{{-~{UNSPACED}]"

_find_tokens = re.compile(rf"[{UNSPACED}][{_MARKS}]*|[^\s{UNSPACED}]+").findall


def tokens(text: str) -> list[str]:
    """Words, and in unspaced scripts each character together with its marks."""
    return text.split() if text.isascii() else _find_tokens(text)


# Unicode

_LOOKALIKES = (
    dict.fromkeys("\u2018\u2019\u201b\u02bb\u02bc\u00b4\u2032", "'")
    | dict.fromkeys("\u2010\u2012\u2013\u2212", "-")
    | {"\u2044": "/", "\u200b": " "}  # Thai and Khmer put the zero-width space between words.
)


def _plain_character(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    selector = "VARIATION SELECTOR" in unicodedata.name(character, "")
    if selector or unicodedata.category(character) == "Cf":
        return ""
    return "".join(_LOOKALIKES.get(c, c) for c in unicodedata.normalize("NFKC", character))


_PLAIN = CharacterMap(_plain_character)
# NFKC alone would turn ten squared into 102, and one and a half into 11/2.
_part_raised_digits = replacing(
    r"([\xb2\xb3\xb9\xbc-\xbe\u2070\u2074-\u207b\u2080-\u2089\u2150-\u215e])(?<=\d.)", r" \1"
)


def unify_unicode(text: str) -> str:
    if text.isascii():
        return text
    return canonical("NFC", _part_raised_digits(text).translate(_PLAIN))


def fold_case(text: str) -> str:
    return text.lower() if text.isascii() else canonical("NFC", text.casefold())


def _bare_letter(character: str) -> str:
    if not unicodedata.name(character, "").startswith("LATIN"):
        return character
    base = unicodedata.normalize("NFD", character)[0]
    # Letters with a stroke or without a dot do not decompose, but their names give the base.
    name = unicodedata.name(base)
    named = re.fullmatch(r"LATIN (SMALL|CAPITAL) LETTER (?:DOTLESS )?([A-Z])(?: WITH .*)?", name)
    if not named:
        return base
    return named[2].lower() if named[1] == "SMALL" else named[2]


_BARE = CharacterMap(_bare_letter)
_may_have_latin_accents = re.compile(
    r"[\xc0-\u036f\u1d00-\u1eff\u2c60-\u2c7f\ua720-\ua7ff\uab30-\uab6f\U0001df00-\U0001dfff]"
).search
_drop_loose_accents = replacing(
    r"[\u0300-\u036f](?<=[A-Za-z\xc0-\u02af\u1e00-\u1eff].)[\u0300-\u036f]*", ""
)


def drop_latin_accents(text: str) -> str:
    if text.isascii() or not _may_have_latin_accents(text):
        return text
    return _drop_loose_accents(text.translate(_BARE))


# Punctuation and numbers

# Digits with commas or points between them, or a bare fraction such as .5.
_NUMBER = re.compile(r"[\d.](?:(?<=\d)(?<!\d\d)\d*(?:[.,]\d+)+|(?<=\.)(?<![\w.)\]].)\d+)")
_GROUPED = re.compile(r"(?!0)(?:\d{1,3}(?:,\d{3})+|\d\d?(?:,\d\d)+,\d{3})(?:\.\d+)?")


def _plain_number(found: re.Match[str]) -> str:
    """Rewrite the digits as text: a float would round a long number."""
    number = found[0].replace(",", "") if _GROUPED.fullmatch(found[0]) else found[0]
    return ",".join(map(_plain_decimal, number.split(",")))


def _plain_decimal(number: str) -> str:
    if number.count(".") != 1:
        return number
    whole, fraction = number.split(".")
    return f"{whole or 0}.{fraction.rstrip('0')}".rstrip(".")


def _spaced_symbol(character: str) -> str:
    kind = "" if character.isascii() else unicodedata.category(character)[0]
    return {"P": " ", "S": f" {character} "}.get(kind, character)


_SYMBOLS = CharacterMap(_spaced_symbol)
_AFTER_NO_WORD = rf"(?<!{_WORD_PART}-)(?<![%)\]-]-)"  # Follows a hyphen that joins nothing.
_move_sign_past_currency = replacing(rf"-{_AFTER_NO_WORD}([$\xa2-\xa5\u20a0-\u20cf])(?=\d)", r"\1-")
_JOINERS = (
    rf"(?<={_WORD_PART}')(?={_LETTER})",  # O'Neill
    rf"(?<={_LETTER}\.)(?={_LETTER})",  # U.S.
    rf"(?<={_LETTER}\.)(?<!{_WORD_PART}..) (?={_LETTER}\.)",  # J. K. Rowling
)
_MEANINGFUL = (
    r"(?<=\d\.)\d",  # 2.5
    rf"(?<=-){_AFTER_NO_WORD}\d",  # -4
    r"(?<=\d[eE]-)\d",  # 1e-5
    rf"(?<={_LETTER}\x23)",  # C sharp
    rf"(?<={_LETTER}\+)(?!{_LETTER}|\d)",  # A+, but not a+b
    rf"(?<={_LETTER}\+\+)",  # C++
)
_delete_joiners = replacing(rf"['.](?:{'|'.join(_JOINERS)})", "")
_space_out_punctuation = replacing(rf"[{_PUNCTUATION}](?!{'|'.join(_MEANINGFUL)})", " ")


def remove_punctuation(text: str) -> str:
    """Punctuation parts words, unless it joins one or belongs to a number or a name."""
    if text.replace(" ", "").isalnum():
        return text
    if "-" in text:
        text = _move_sign_past_currency(text)
    if not text.isascii():
        text = text.translate(_SYMBOLS)
    return _space_out_punctuation(_delete_joiners(_NUMBER.sub(_plain_number, text)))


_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve "
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"
).split()
_DIGITS = {word: str(value) for value, word in enumerate(_NUMBER_WORDS)}


# Assembly


def steps(language: str, words: Sequence[str], elided: Sequence[str]) -> tuple[Step, ...]:
    """`words` are the language's articles, and `elided` those that end in an apostrophe."""
    chosen = [Step("unify Unicode", None, unify_unicode), Step("fold case", "lowercase", fold_case)]
    if elided:
        elision = f"(?<!{_WORD_PART}){any_of(elided)}'(?={_LETTER})"
        chosen.append(articles(replacing(elision, " "), rf"\W*{elision}"))
    chosen.append(punctuation(remove_punctuation))
    # Articles go while accents still tell them from other words, as in French for "tea".
    chosen += _article_steps(language, words)
    chosen.append(Step("drop Latin accents", None, drop_latin_accents))
    if language == "en":
        to_digits = replacing_words(_NUMBER_WORDS, lambda m: _DIGITS[m[0].lower()], _WORD_PART)
        chosen.append(Step("number words to digits", None, to_digits, joinable=True))
    return (*chosen, COLLAPSE)


def _article_steps(language: str, words: Sequence[str]) -> list[Step]:
    if not words:
        return []
    if language == "ar":
        # The article is written onto its noun. Shorter words that start alike are left whole.
        attached = rf"{words[0]}(?<!{_WORD_PART}..)(?={_LETTER}{{3}}|\s)"
        return [articles(replacing(attached, " "), rf"\s*{attached}")]
    opening = rf"\s*{any_of(words)}\s+"
    if language != "en":
        return [articles(replacing_words(words, " ", _WORD_PART), opening, joinable=True)]
    # Past the first word, "a" is as often a name: vitamin A. The accented one is "a la carte".
    others = replacing_words([word for word in words if word != "a"], " ", _WORD_PART)
    first_a = deleting_start(r"\s*[aA\xe0\xc0]\s+")
    return [
        articles(others, opening, joinable=True),
        Step("remove a leading a", "remove_articles", first_a),
    ]
