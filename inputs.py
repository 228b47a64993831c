"""Read predictions or references, in any accepted form, into one checked column."""

import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

MAX_CHARACTERS = 1_000_000
MAX_SPANS = 1_000

Id = str | int
Answer = str | tuple[str, ...]  # A tuple holds the spans of one DROP answer.


class RowError(ValueError):
    """Bad input in one row. The parts are kept so that a file reader can name the line instead."""

    def __init__(self, side: str, row: int, problem: str, row_id: Id | None = None) -> None:
        super().__init__(side, row, problem, row_id)
        self.side, self.row, self.problem, self.row_id = side, row, problem, row_id
        self.earlier = 0

    def __str__(self) -> str:
        place = f"{self.side}, row {self.row}"
        if self.row_id is not None:
            place += f" (id {self.row_id!r})"
        elif self.earlier:
            place += f" of this call (row {self.earlier + self.row} with those added earlier)"
        return f"{place}: {self.problem}"


@dataclass
class Column:
    """One side of the input. `ids` is empty when rows pair by position."""

    name: str
    values: list[Any] = field(default_factory=list)
    ids: list[Id] = field(default_factory=list)
    probabilities: list[float | None] = field(default_factory=list)  # Beside predictions' ids.
    all_text: bool = True  # False if an answer may be a tuple of spans.

    def error(self, row: int, problem: str) -> RowError:
        return RowError(self.name, row, problem, self.ids[row] if self.ids else None)

    def extend(self, other: "Column") -> None:
        self.values += other.values
        self.ids += other.ids
        self.probabilities += other.probabilities
        self.all_text &= other.all_text


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 60
show = _brief.repr


def as_list(rows: Any, name: str) -> list[Any]:
    """Unpack a container of rows, refusing those that would iterate as something else."""
    rows = _unboxed(rows)
    if type(rows) is list:
        return rows
    if isinstance(rows, str | bytes):
        raise TypeError(
            f"{name} is the single string {show(rows)}. Pass a list of rows, as in [{show(rows)}]."
        )
    if hasattr(rows, "columns"):
        raise TypeError(f"{name} is a whole table. Pass one of its columns.")
    if isinstance(rows, set | frozenset | Mapping) or not isinstance(rows, Iterable):
        raise TypeError(f"{name} is {show(rows)}. Pass a list with one item per row, in order.")
    return list(rows)


def read_predictions(data: Any, name: str = "predictions") -> Column:
    """Each value becomes a string, or a tuple of spans."""
    column, records = _unpack(data, name, "prediction_text")
    if _all_text(column.values):
        column.values = list(column.values)
    else:
        column.values, column.all_text = _each(read_answer, column.values, column), False
    given = [record.get("no_answer_probability") for record in records]
    if given and set(map(type, given)) != {type(None)}:
        column.probabilities = _each(_read_probability, given, column)
    else:
        column.probabilities = [None] * len(column.ids)
    return column


def read_references(data: Any) -> Column:
    """Each value becomes a tuple of alternatives, each a string or a tuple of spans."""
    column, _ = _unpack(data, "references", "answers")
    rows = column.values
    # The usual shapes are checked in bulk. Anything else, good or bad, goes row by row.
    kinds = set(map(type, rows))
    if kinds == {dict}:
        rows = [row.get("text") for row in rows]
        kinds = set(map(type, rows))
    if kinds == {str} and _all_text(rows):
        column.values = list(zip(rows))
    elif kinds <= {list, tuple} and _all_text_lists(rows):
        column.values = list(map(tuple, rows))
    else:
        column.values, column.all_text = _each(read_alternatives, column.values, column), False
    return column


def read_groups(groups: Any) -> list[str]:
    """Each label becomes the text that goes into the result's keys."""
    column = Column("groups")
    return _each(_read_label, as_list(groups, "groups"), column)


def read_answer(value: Any) -> Answer:
    """One prediction, or one alternative of a reference."""
    if type(value) is str and len(value) <= MAX_CHARACTERS:
        return value
    value = _unboxed(value)
    if not isinstance(value, list | tuple):
        return _read_text(value)
    if len(value) > MAX_SPANS:
        raise ValueError(f"got {len(value):,} spans. Shorten the answer to at most {MAX_SPANS:,}.")
    spans = tuple(map(_read_text, value))
    _read_text("".join(spans))
    return spans


def read_alternatives(value: Any) -> tuple[Answer, ...]:
    """One row's references: a string, a list, or SQuAD's `answers` in either nesting."""
    if type(value) is str:
        return (read_answer(value),)
    if type(value) is not list:
        value = _unboxed(_text_field(value))
        if not isinstance(value, list | tuple):
            return (_read_text(value),)
    return tuple([read_answer(item if type(item) is str else _text_field(item)) for item in value])


def _unpack(data: Any, name: str, key: str) -> tuple[Column, list[Any]]:
    """Split the input into ids and unchecked values. Also returns the records, if it had any."""
    records = []
    if isinstance(data, Mapping):
        if key in data:
            raise TypeError(f"{name} is the single record {show(data)}. Pass a list of records.")
        ids, values = list(data), list(data.values())
    else:
        ids, values = [], as_list(data, name)
        if values and isinstance(values[0], Mapping) and (key in values[0] or "id" in values[0]):
            records = values
            ids, values = _field(records, "id", name, key), _field(records, key, name, key)
    if not set(map(type, ids)) <= {str, int}:
        ids = _each(_read_id, ids, Column(name))
    return Column(name, values, ids), records


def _field(records: list[Any], wanted: str, name: str, key: str) -> list[Any]:
    try:
        return [record[wanted] for record in records]
    except (LookupError, TypeError):
        row = next(i for i, r in enumerate(records) if not (isinstance(r, Mapping) and wanted in r))
        problem = f"got {show(records[row])}. Give every record the keys 'id' and {key!r}."
        raise RowError(name, row, problem) from None


def _each(read: Callable[[Any], Any], values: list[Any], column: Column) -> list[Any]:
    done = []
    try:
        for value in values:
            done.append(read(value))
    except ValueError as error:
        raise column.error(len(done), str(error)) from None
    return done


def _all_text(values: list[Any]) -> bool:
    return set(map(type, values)) <= {str} and max(map(len, values), default=0) <= MAX_CHARACTERS


def _all_text_lists(rows: list[Any]) -> bool:
    try:
        return max(map(len, map("".join, rows)), default=0) <= MAX_CHARACTERS
    except TypeError:
        return False


def _unboxed(value: Any) -> Any:
    """Python's own values in place of Arrow's, NumPy's, pandas' and PyTorch's."""
    for method in ("as_py", "to_pylist", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    return value


def _text_field(value: Any) -> Any:
    return value["text"] if isinstance(value, Mapping) and "text" in value else value


def _is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _read_text(value: Any) -> str:
    if isinstance(value, str):
        if len(value) > MAX_CHARACTERS:
            raise ValueError(
                f"got {len(value):,} characters, {show(value)}. "
                f"Shorten the answer to at most {MAX_CHARACTERS:,}."
            )
        return str.__str__(value)  # A subclass's own __str__ may not be its text.
    if _is_integer(value):
        return str(int(value))
    if value is None or (isinstance(value, Real) and value != value):
        got = "None" if value is None else "NaN"
        remedy = 'Fill it in, or use "" for an empty answer.'
    elif isinstance(value, Real):
        got = f"the {type(value).__name__} {value}"
        remedy = "Its spelling is lost, so pass the answer as a string."
    else:
        got = show(value)
        remedy = "Pass the answer as a string, and use ids in every row or in none."
    raise ValueError(f"got {got}. {remedy}")


def _read_id(value: Any) -> Id:
    value = _unboxed(value)
    if isinstance(value, str) or _is_integer(value):
        return value
    raise ValueError(f"got the id {show(value)}. Use a string or an integer.")


def _read_probability(value: Any) -> float | None:
    value = _unboxed(value)
    if value is None:
        return None
    if isinstance(value, Real) and value == value:
        return float(value)
    raise ValueError(f"got the no_answer_probability {show(value)}. Pass a number.")


def _read_label(value: Any) -> str:
    value = _unboxed(value)
    if isinstance(value, str | Real) and value == value:
        return str(value)
    raise ValueError(f"got the label {show(value)}. Give every row a string or a number.")
