"""Small pieces of HTML. Plain strings are always escaped, so visitors' text stays text."""

import html
from collections.abc import Iterable, Sequence

TITLES = {"exact_match": "Exact Match", "f1": "F1", "precision": "Precision", "recall": "Recall"}
_LONGEST = 600  # Characters shown of one text.

# Gradio passes HTML through a template language, whose markers html.escape does not know.
_TEMPLATE_MARKERS = {ord(marker): f"&#{ord(marker)};" for marker in "${}`\\"}


class Html(str):
    """Markup that is safe to put in the page as it is."""


def escape(content: object) -> str:
    if isinstance(content, Html):
        return content
    text = str(content).encode("utf-8", "backslashreplace").decode()
    return html.escape(text).translate(_TEMPLATE_MARKERS)


def join(parts: Iterable[object]) -> Html:
    return Html("".join(map(escape, parts)))


def tag(name: str, *content: object, css: str = "", **attributes: str) -> Html:
    attributes = {"class": css, **attributes} if css else attributes
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{join(content)}</{name}>")


def quoted(text: object) -> Html:
    """A visitor's text, with its spaces kept and its direction apart from the page's."""
    if text is None or text == "":
        return tag("span", "no answer given" if text is None else "empty", css="muted")
    text = str(text)
    return tag("bdi", text[:_LONGEST], "…" * (len(text) > _LONGEST), css="text")


def cards(items: Iterable[tuple[str, str, str]]) -> Html:
    """Each item is a title, a figure and a remark."""
    made = (
        tag("div", tag("dt", title), tag("dd", figure), tag("dd", remark, css="muted"), css="card")
        for title, figure, remark in items
    )
    return tag("dl", *made, css="cards")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], css: str = "") -> Html:
    head = tag("tr", *(tag("th", cell, scope="col") for cell in header))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body), css=css), css="scroll")


def section(title: str, *content: object) -> Html:
    return tag("section", tag("h2", title), *content)


def problem(message: object) -> Html:
    return tag("p", tag("b", "Cannot score this. "), message, css="notice problem", role="alert")


def notice(message: str) -> Html:
    return tag("p", tag("b", "Note. "), message, css="notice")


def figure(score: float | None) -> str:
    return "n/a" if score is None else f"{score:.1f}"
