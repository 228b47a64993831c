"""Excel workbooks, whose cells are read as the sheet shows them."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection
from typing import Any

from .sheets import HEADER_ROWS, FileError, Limits, Sheet, from_grid, header_rank

_SIMPLE_FORMAT = re.compile(
    r"(?P<grouped>#,##)?(?P<whole>0+)(?:\.(?P<decimals>0+))?(?P<percent>%)?"
)

# These are about styles and extensions that it would lose on saving, and nothing is saved.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(name: str, data: bytes, named: Collection[str], limits: Limits) -> Sheet:
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        limits.check(name, size=sum(part.file_size for part in parts))
        worksheets = _worksheets(data, results=False)
        known = [_known_names(worksheet, named) for worksheet in worksheets]
        chosen = known.index(max(known))
        rows, formulas = _cells(name, worksheets[chosen], limits)
        if formulas:
            results, _ = _cells(name, _worksheets(data, results=True)[chosen], limits)
            for row, column in formulas:
                # A script that writes "=..." leaves no result, and means the text.
                if results[row][column] is not None:
                    rows[row][column] = results[row][column]
    except FileError:
        raise
    except Exception as error:  # A damaged workbook fails in openpyxl with any type of error.
        raise FileError(f"{name} is not a readable xlsx file ({error!r}). Save it again.") from None

    while rows and not any(rows[-1]):
        rows.pop()
    # A workbook leaves out the empty cells at the end of a row.
    width = max(map(len, rows), default=0)
    limits.check(name, size=width * len(rows))
    padded = ([cell or "" for cell in row] + [""] * (width - len(row)) for row in rows)
    sheet = from_grid(name, enumerate(padded, 1), named, limits)
    if sum(map(bool, known)) > 1:
        title = worksheets[chosen].title
        sheet.notes.append(f"{name} has several sheets of answers, and only {title!r} is read.")
    return sheet


def _worksheets(data: bytes, *, results: bool) -> list[Any]:
    import openpyxl  # Slow to import, and needed for this format alone.

    book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    for worksheet in book.worksheets:
        worksheet.reset_dimensions()  # Some programs record a size that would cut rows off.
    return book.worksheets


def _known_names(worksheet: Any, named: Collection[str]) -> int:
    top = worksheet.iter_rows(max_row=HEADER_ROWS, values_only=True)
    return max((header_rank(cells, named)[0] for cells in top), default=0)


def _cells(
    name: str, worksheet: Any, limits: Limits
) -> tuple[list[list[Any]], list[tuple[int, int]]]:
    """The rows of cells, and the places of the formulas among them."""
    rows, formulas, size, filled = [], [], 0, 0
    for cells in worksheet.iter_rows():
        formulas += [(len(rows), i) for i, cell in enumerate(cells) if cell.data_type == "f"]
        rows.append(list(map(_shown, cells)))
        # Text is stored once however many cells hold it, so it is measured again here.
        size += len(cells) + sum(len(cell) for cell in rows[-1] if isinstance(cell, str))
        filled += any(rows[-1])
        limits.check(name, size=size, rows=filled - 1)
    return rows, formulas


class Formatted:
    """A date, or a number in a format that is not reproduced here. Its typed text is lost."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __str__(self) -> str:
        return str(self.value)


def _shown(cell: Any) -> str | Formatted | None:
    value = cell.value
    if value is None:
        return "" if cell.data_type == "str" else None  # A formula's result can be empty.
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return Formatted(value)
    if cell.number_format in ("General", "@"):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    simple = _SIMPLE_FORMAT.fullmatch(cell.number_format)
    if not simple:
        return Formatted(value)
    decimals = len(simple["decimals"] or "")
    width = len(simple["whole"]) + (decimals and decimals + 1)
    return (
        f"{value:0{width}{',' if simple['grouped'] else ''}.{decimals}{simple['percent'] or 'f'}}"
    )
