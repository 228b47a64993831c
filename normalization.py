"""The general text steps and tokenizers that presets are assembled from."""

import re
import string
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any, Literal, NamedTuple

Rewrite = Callable[[str], str]
Tokenizer = Callable[[str], Sequence[Hashable]]

SWITCHES = ("lowercase", "remove_punctuation", "remove_articles", "fix_whitespace")


class Step(NamedTuple):
    label: str
    switch: str | None  # The option that turns the step off, if one does.
    apply: Rewrite
    leading: Rewrite | None = None  # What takes its place under remove_articles="leading".
    joinable: bool = False  # It keeps NUL and treats it as an end of the text; see `column`.


def in_order(rewrites: Sequence[Rewrite]) -> Rewrite:
    def rewrite_all(text: str) -> str:
        for rewrite in rewrites:
            text = rewrite(text)
        return text

    return rewrite_all


def column(steps: Sequence[Step], texts: list[str]) -> list[str]:
    """The same as `in_order` on each text, with one call for all of them where a step allows."""
    for joinable, group in groupby(steps, lambda step: step.joinable):
        rewrites = [step.apply for step in group]
        done = in_order(rewrites)("\0".join(texts)).split("\0") if joinable else []
        if len(done) == len(texts):  # Not so if a text has a NUL of its own.
            texts = done
        else:
            for rewrite in rewrites:
                texts = list(map(rewrite, texts))
    return texts


def keeping_text(rewrites: Sequence[Rewrite]) -> Rewrite:
    """Like `in_order`, but a rewrite that would leave only whitespace is skipped."""

    def rewrite_all(text: str) -> str:
        for rewrite in rewrites:
            rewritten = rewrite(text)
            if rewritten is not text and (rewritten.strip() or not text.strip()):
                text = rewritten
        return text

    return rewrite_all


def column_keeping_text(steps: Sequence[Step], texts: list[str]) -> list[str]:
    """The same as `keeping_text` on each text, a step at a time."""
    for step in steps:
        done = column([step], texts)
        if not all(map(str.strip, done)):
            pairs = zip(texts, done, strict=True)
            done = [new if new.strip() or not old.strip() else old for old, new in pairs]
        texts = done
    return texts


def replacing(pattern: str | re.Pattern[str], replacement: str) -> Rewrite:
    return partial(re.compile(pattern).sub, replacement)


class CharacterMap(dict[int, str]):
    """A `str.translate` table filled on demand, since scanning all of Unicode slows the import."""

    def __init__(self, rule: Rewrite) -> None:
        self.rule = rule

    def __missing__(self, code: int) -> str:
        mapped = self[code] = self.rule(chr(code))
        return mapped


def canonical(form: Literal["NFC", "NFD"], text: str) -> str:
    """`unicodedata.normalize` in linear time: it sorts a run of combining marks by insertion."""
    if len(text) > 1000 and not text.isascii():
        text = re.sub(r"\W{64,}", _sort_marks, text)
    return unicodedata.normalize(form, text)


def _sort_marks(run: re.Match[str]) -> str:
    decomposed = "".join(unicodedata.normalize("NFD", character) for character in run[0])
    stretches = groupby(decomposed, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(marks, key=unicodedata.combining)) for _, marks in stretches)


# Punctuation

_ASCII_PUNCTUATION = string.punctuation.encode()
_NO_PUNCTUATION = CharacterMap(
    lambda c: "" if c in string.punctuation or unicodedata.category(c)[0] == "P" else c
)


def delete_ascii_punctuation(text: str) -> str:
    # Much faster than str.translate, and equal to it: in UTF-8 an ASCII byte is never part of
    # another character.
    encoded = text.encode("utf-8", "surrogatepass")
    return encoded.translate(None, _ASCII_PUNCTUATION).decode("utf-8", "surrogatepass")


def delete_all_punctuation(text: str) -> str:
    return text.translate(_NO_PUNCTUATION)


def punctuation(apply: Rewrite, label: str = "remove punctuation", joinable: bool = False) -> Step:
    return Step(label, "remove_punctuation", apply, joinable=joinable)


def spacing_out(characters: str) -> Step:
    return punctuation(
        replacing(f"[{re.escape(characters)}]", " "), "punctuation to spaces", joinable=True
    )


# Articles


def any_case(word: str) -> str:
    # re.IGNORECASE would also match the dotless i and the long s, which the official scorers keep.
    return "".join(f"[{letter}{letter.upper()}]" for letter in word)


def any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(map(any_case, words)) + ")"


def replacing_words(words: Sequence[str], replacement: Any, letter: str = r"\w") -> Rewrite:
    """Replace the words, in any case, where no `letter` touches them.

    There is one pattern for each initial, which looks behind only after it. `re` skips ahead to
    a literal, so this is about three times as fast as one pattern that opens with a boundary.
    """
    rests: dict[str, list[str]] = {}
    for word in words:
        for initial in (word[0], word[0].upper()):
            rests.setdefault(initial, []).append(word[1:])
    patterns = [
        (initial, re.compile(f"{initial}(?<!{letter}.){any_of(ends)}(?!{letter})"))
        for initial, ends in rests.items()
    ]

    def replace(text: str) -> str:
        for initial, pattern in patterns:
            if initial in text:
                text = pattern.sub(replacement, text)
        return text

    return replace


def deleting_start(pattern: str) -> Rewrite:
    match = re.compile(pattern).match
    return lambda text: text[found.end() :] if (found := match(text)) else text


def articles(remove: Rewrite, leading: str, joinable: bool = False) -> Step:
    return Step("remove articles", "remove_articles", remove, deleting_start(leading), joinable)


def word_articles(words: Sequence[str], *, indented: bool = False) -> Step:
    """`indented` is for presets that turn an opening quote into a space before the article."""
    indent = r"\s*" if indented else ""
    return articles(replacing_words(words, " "), rf"{indent}{any_of(words)}\s+", joinable=True)


def fragment_articles(fragments: Sequence[str], *, word_start: bool) -> Step:
    """Articles cut from inside words, as MLQA and MKQA do in some languages."""
    pattern = (r"(?<!\w)" if word_start else "") + any_of(fragments)
    return articles(replacing(pattern, " "), pattern + r"\s*", joinable=True)


def only_leading(step: Step) -> Step:
    assert step.leading
    return step._replace(label="remove a leading article", apply=step.leading, joinable=False)


# Whitespace and tokens


def collapse(text: str) -> str:
    return " ".join(text.split())


def characters(text: str) -> list[str]:
    return list("".join(text.split()))


han_and_words: Tokenizer = re.compile(r"[\u4e00-\u9fa5]|[^\s\u4e00-\u9fa5]+").findall

LOWERCASE = Step("lowercase", "lowercase", str.lower)
ASCII_PUNCTUATION = punctuation(delete_ascii_punctuation, joinable=True)
COLLAPSE = Step("collapse whitespace", "fix_whitespace", collapse)
