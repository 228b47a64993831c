"""A file's contents as records with named columns, and how those columns are recognized."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from ..inputs import show

NAMES = {
    "prediction": (
        "prediction predictions prediction_text predicted predicted_answer pred output "
        "model_output model_answer response generation generated_text completion hypothesis "
        "filtered_resps"
    ).split(),
    "reference": (
        "answer answers reference references target targets gold gold_answer gold_answers "
        "golden_answer golden_answers ground_truth expected expected_answer label labels"
    ).split(),
    "id": "id _id qid uid question_id query_id example_id doc_id".split(),
}
USUAL_NAMES = frozenset(chain.from_iterable(NAMES.values()))
UNNAMED = "(value)"  # The column of a file that has no column names.
HEADER_ROWS = 20  # A header is looked for in this many rows.

Record = dict[str, Any]
Line = tuple[int, Sequence[Any]]  # A row of a grid, with its line number.


class FileError(ValueError):
    """Bad input, described in one line that names the file."""


class Limits(NamedTuple):
    size: float = float("inf")  # Bytes, after decompression.
    rows: float = float("inf")

    def check(self, name: str, *, size: int = 0, rows: int = 0) -> None:
        if size > self.size:
            excess = f"{self.size / 1e6:g} MB once decompressed"
        elif rows > self.rows:
            excess = f"{self.rows:,} rows"
        else:
            return
        raise FileError(f"{name} has more than {excess}. The exact-match-f1 command has no limit.")


@dataclass(eq=False)
class Sheet:
    name: str
    columns: list[str]
    records: list[Record]  # A blank row is an empty record.
    locate: Callable[[int], str]  # From a record's index to words such as "line 12".
    grid: bool = False  # Its cells are typed text, where an empty one is not an explicit "".
    squad_version: int | None = None
    notes: list[str] = field(default_factory=list)

    def error(self, record: int, problem: str) -> FileError:
        return FileError(f"{self.name}, {self.locate(record)}: {problem}")


def plain_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def from_values(name: str, values: list[Any], locate: Callable[[int], str]) -> Sheet:
    """Records, or else the bare values of one column."""
    if not values or not isinstance(values[0], dict):
        return Sheet(name, [UNNAMED], [{UNNAMED: value} for value in values], locate)
    sheet = Sheet(name, [], values, locate)
    for index, record in enumerate(values):
        if not isinstance(record, dict) or not record:
            raise sheet.error(index, f"got {show(record)} among records. Make it a record too.")
    sheet.columns = list(dict.fromkeys(chain.from_iterable(values)))
    return sheet


def header_rank(cells: Sequence[Any], named: Collection[str]) -> tuple[int, int]:
    """How much a row looks like a header: by the names it has or, with none, by its width."""
    names = {plain_name(cell) for cell in cells if isinstance(cell, str)} - {""}
    known = len(names & USUAL_NAMES.union(map(plain_name, named)))
    return known, 0 if known else len(names)


def from_grid(name: str, grid: Iterable[Line], named: Collection[str], limits: Limits) -> Sheet:
    """Rows of cells under a header, which may have a title above it."""
    grid = iter(grid)
    top = list(islice(grid, HEADER_ROWS))
    ranks = [header_rank(cells, named) for _, cells in top]
    if max(ranks, default=(0, 0)) == (0, 0):
        raise FileError(f"{name} has no header. Put the column names in its first line.")
    start = ranks.index(max(ranks))
    header_line, header = top[start]
    # Columns without a name, such as pandas' index, are not offered.
    places = {place: str(cell).strip() for place, cell in enumerate(header) if str(cell).strip()}
    columns = list(places.values())
    for column, count in Counter(columns).items():
        if count > 1 and header_rank([column], named)[0]:
            raise FileError(f"{name}, line {header_line}: two columns are {column!r}. Rename one.")

    records: list[Record] = []
    lines: list[int] = []
    sheet = Sheet(name, columns, records, lambda index: f"line {lines[index]}", grid=True)
    width, filled = max(places) + 1, 0
    for line, cells in chain(top[start + 1 :], grid):
        blank = not "".join(map(str, cells)).strip()
        # A line without even a separator is a row only in a file of one column. The header
        # comes again where files were concatenated.
        if len(columns) > 1 and (blank and len(cells) < 2 or cells == header):
            continue
        lines.append(line)
        if len(cells) > len(header) and any(cells[width:]):
            raise sheet.error(
                -1,
                f"has {len(cells)} cells, but the header has {width}. "
                "Put quotes around an answer that contains the separator.",
            )
        record = {places[place]: cell for place, cell in enumerate(cells) if place in places}
        records.append({} if blank else record)
        filled += not blank
        limits.check(name, rows=filled)
    return sheet
