"""Find the answer inside a model's output. Every built-in step takes linear time."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from .inputs import Answer, show

Extractor = Callable[[str], str | None]  # None means that the step found nothing.
ExtractStep = str | re.Pattern[str] | Extractor


class UnfinishedReasoning(Exception):
    """The output ends inside its reasoning, so it holds no answer and is no abstention."""


class BadExtraction(Exception):
    """A user's step returned something other than text."""


def after_reasoning(text: str) -> str | None:
    _, closed, rest = text.rpartition("</think>")
    if "<think>" in rest:
        raise UnfinishedReasoning
    return rest.strip() if closed else None


def answer_tag(text: str) -> str | None:
    _, opened, inside = text.rpartition("</answer>")[0].rpartition("<answer>")
    return inside.partition("</answer>")[0].strip() if opened else None


# An escaped brace or backslash is matched only to be passed over.
_BRACES = re.compile(r"(?P<box>\\{1,2}boxed\s*\{)|(?P<open>\{)|(?P<close>\})|\\[{}\\]")


def boxed(text: str) -> str | None:
    """The content of the last box that closes."""
    opened: list[int | None] = []  # For each open brace, where its content starts if it is a box.
    last = None
    for brace in _BRACES.finditer(text):
        if brace.lastgroup == "close":
            start = opened.pop() if opened else None
            if start is not None and (last is None or start > last.start):
                last = slice(start, brace.start())
        elif brace.lastgroup:
            opened.append(brace.end() if brace.lastgroup == "box" else None)
    return None if last is None else text[last].strip()


_BOLD = re.compile(r"(?<!\w)\*\*|\*\*(?!\w)")  # Not the operator in 2**3.
_PHRASE = re.compile(
    r"(?<![a-z])(?:the\s+(?:final\s+)?answer\s+is(?![a-z])(?:[*_]{0,2}[ \t]*:)?"
    r"|answer[*_]{0,2}[ \t]*:)"
    r"(?:[*_]{1,2}(?!\S))?",  # The end of an emphasis around the phrase.
    re.IGNORECASE,
)


def answer_phrase(text: str) -> str | None:
    *before, rest = _PHRASE.split(_BOLD.sub("", text))
    return first_line(rest) if before else None


def first_line(text: str) -> str | None:
    lines = text.strip().splitlines()
    return lines[0].rstrip() if lines else None


def _first_marked(text: str) -> str | None:
    found = (step(text) for step in (answer_tag, boxed, answer_phrase))
    return next((answer for answer in found if answer is not None), None)


def _search(pattern: re.Pattern[str], text: str) -> str | None:
    found = pattern.search(text)
    if not found:
        return None
    return found[1] if pattern.groups and found[1] is not None else found[0]


NAMED_STEPS: dict[str, tuple[Extractor, ...]] = {
    "auto": (after_reasoning, _first_marked),
    "after_reasoning": (after_reasoning,),
    "answer_tag": (answer_tag,),
    "boxed": (boxed,),
    "answer_phrase": (answer_phrase,),
    "first_line": (first_line,),
}


def extractors(steps: Sequence[ExtractStep]) -> tuple[Extractor, ...]:
    chosen: list[Extractor] = []
    for step in steps:
        if isinstance(step, str):
            chosen += NAMED_STEPS[step]
        else:
            chosen.append(partial(_search, step) if isinstance(step, re.Pattern) else step)
    return tuple(chosen)


def extract(prediction: Answer, steps: Sequence[Extractor]) -> tuple[Answer | None, bool]:
    """The answer (None after unfinished reasoning), and whether any step found something."""
    try:
        if isinstance(prediction, str):
            return _extract_text(prediction, steps)
        spans = [_extract_text(span, steps) for span in prediction]
        return tuple(span for span, _ in spans), any(found for _, found in spans)
    except UnfinishedReasoning:
        return None, False


def _extract_text(text: str, steps: Sequence[Extractor]) -> tuple[str, bool]:
    found = False
    for step in steps:
        answer = step(text)
        if isinstance(answer, str):
            text, found = answer, True
        elif answer is not None:
            raise BadExtraction(
                f"the extract callable returned {show(answer)}. "
                "Make it return a string, or None when it finds nothing."
            )
    return text, found
