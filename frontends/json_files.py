"""JSON and JSON Lines: records, `{id: text}`, and the official SQuAD files."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .sheets import UNNAMED, USUAL_NAMES, FileError, Limits, Sheet, from_values, plain_name


class _RepeatedKey(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return result


# Numbers stay as they were typed, so that 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=_without_repeats)
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


def _values(text: str, start: int = 0) -> Iterator[tuple[int, Any]]:
    """Each of the values that follow one another from `start`, with its position."""
    while (gap := _BETWEEN.match(text, start)) and gap.end() < len(text):
        value, start = _DECODER.raw_decode(text, gap.end())
        yield gap.end(), value


def _line(text: str, position: int) -> str:
    return f"line {text.count(chr(10), 0, position) + 1}"


def read_json(name: str, text: str, by_line: bool, limits: Limits) -> Sheet:
    """`datasets` writes JSON Lines under either suffix, so both may hold several values."""
    starts, values = [], []
    try:
        for start, value in _values(text):
            starts.append(start)
            values.append(value)
            limits.check(name, rows=len(values))
    except json.JSONDecodeError as error:
        near = text[max(error.pos - 10, 0) : error.pos + 20]
        raise FileError(
            f"{name}, line {error.lineno}: not valid JSON near {near!r} ({error.msg}). JSON needs "
            "double quotes, and takes no comments, code fences or trailing commas."
        ) from None
    except _RepeatedKey as error:
        (key,) = error.args
        spelt = re.escape(json.dumps(key, ensure_ascii=key not in text))
        places = [m.start() for m in re.compile(spelt + r"\s*:").finditer(text, _end(text, starts))]
        where = f", {_line(text, places[1])}" if len(places) > 1 else ""
        raise FileError(f"{name}{where}: the key {key!r} is repeated. Keep one.") from None
    except RecursionError:
        raise FileError(f"{name}: its JSON is nested too deeply. Use flat records.") from None

    sheet = None
    if len(values) == 1:
        sheet = _whole_document(name, text, starts[0], values[0], by_line)
    sheet = sheet or from_values(name, values, lambda index: _line(text, starts[index]))
    limits.check(name, rows=len(sheet.records))
    return sheet


def _end(text: str, starts: list[int]) -> int:
    """Where the last value that was read ends."""
    return _DECODER.raw_decode(text, starts[-1])[1] if starts else 0


def _whole_document(name: str, text: str, start: int, value: Any, by_line: bool) -> Sheet | None:
    """The sheet that one value holds, or None if the value is a single row."""

    def item_line(item: int) -> str:
        return _line(text, next(islice(_values(text, start + 1), item, None))[0])

    def record_number(index: int) -> str:
        return f"record {index + 1}"

    if isinstance(value, list):
        one_row = by_line and not any(isinstance(item, dict) for item in value)
        return None if one_row else from_values(name, value, item_line)
    if not isinstance(value, dict):
        return None
    if isinstance(rows := value.get("data"), list) and rows and isinstance(rows[0], dict):
        is_squad = "paragraphs" in rows[0]
        return _squad(name, value) if is_squad else from_values(name, rows, record_number)
    if USUAL_NAMES.isdisjoint(map(plain_name, value)):
        records = [{"id": key, UNNAMED: answer} for key, answer in value.items()]
        return Sheet(name, ["id", UNNAMED], records, lambda index: item_line(2 * index))
    if by_line or not all(isinstance(column, list) for column in value.values()):
        return None
    if len(set(map(len, value.values()))) > 1:
        raise FileError(f"{name}: its lists differ in length. Give each one item per row.")
    records = [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    return from_values(name, records, record_number)


def _squad(name: str, document: dict[str, Any]) -> Sheet:
    try:
        questions = [
            (article.get("title"), question)
            for article in document["data"]
            for paragraph in article["paragraphs"]
            for question in paragraph["qas"]
        ]
        records = [
            {"id": q["id"], "title": title, "answers": [answer["text"] for answer in q["answers"]]}
            for title, q in questions
        ]
    except (KeyError, TypeError, AttributeError) as error:
        raise FileError(
            f"{name} looks like a SQuAD file, but a part is missing or misshapen ({error}). "
            "Each entry of paragraphs needs qas, with id and answers."
        ) from None
    second = re.fullmatch(r"v?2(\.0)?", str(document.get("version"))) or any(
        question.get("is_impossible") for _, question in questions
    )
    return Sheet(
        name,
        ["id", "title", "answers"],
        records,
        lambda index: f"question {records[index]['id']!r}",
        squad_version=2 if second else 1,
    )
