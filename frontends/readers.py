"""Read each file format into a sheet, keeping every cell as it was typed."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from .json_files import read_json
from .sheets import (
    HEADER_ROWS,
    UNNAMED,
    FileError,
    Limits,
    Line,
    Sheet,
    from_grid,
    from_values,
    header_rank,
)
from .workbooks import read_workbook

SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".xlsx", ".parquet")
NO_LIMITS = Limits()

csv.field_size_limit(2**31 - 1)  # The default refuses a cell of 131,072 characters.


def read_file(path: Path, named: Collection[str] = (), limits: Limits = NO_LIMITS) -> Sheet:
    """`named` are column names that the user gave, which help to find the header."""
    name = path.name
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix not in SUFFIXES:
        raise FileError(
            f"{name}: its format is not known. Save it as one of {', '.join(SUFFIXES)}."
        )
    try:
        with gzip.open(path) if name.lower().endswith(".gz") else path.open("rb") as file:
            data = file.read(-1 if limits is NO_LIMITS else int(limits.size) + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"{name} cannot be read: {cause}.") from None
    limits.check(name, size=len(data))
    if suffix == ".xlsx":
        return read_workbook(name, data, named, limits)
    if suffix == ".parquet":
        return _read_parquet(name, data, limits)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(f"{name}, line {line}: the text is not UTF-8. Save it as UTF-8.") from None
    return _read_text(name, text, suffix, named, limits)


def read_pasted(text: str, named: Collection[str], limits: Limits) -> Sheet:
    name = "The pasted text"
    limits.check(name, size=len(text.encode("utf-8", "surrogatepass")))
    suffix = ".json" if text.lstrip().startswith(("{", "[")) else ".csv"
    return _read_text(name, text, suffix, named, limits)


def _read_text(name: str, text: str, suffix: str, named: Collection[str], limits: Limits) -> Sheet:
    if not text:
        raise FileError(f"{name} is empty.")
    if "json" in suffix:
        return read_json(name, text, suffix != ".json", limits)
    marks = "\t,;|" if suffix == ".tsv" else ",;\t|"
    ranks = {mark: _best_header(text, mark, named) for mark in marks}
    separator = max(ranks, key=ranks.__getitem__)
    # Spreadsheets also save their tables as .txt.
    if suffix == ".txt" and ranks[separator][0] < 2:
        return _read_lines(name, text, limits)
    try:
        return from_grid(name, _grid(name, text, separator, quoted=True), named, limits)
    except _BadQuotes:
        if separator != "\t":
            raise
    # Tab-separated text is written with quoting as often as without.
    return from_grid(name, _grid(name, text, separator, quoted=False), named, limits)


def _read_lines(name: str, text: str, limits: Limits) -> Sheet:
    # Not splitlines, which also cuts at characters that can be part of an answer.
    lines = re.sub(r"\r\n?", "\n", text).removesuffix("\n")
    limits.check(name, rows=lines.count("\n") + 1)
    records = [{UNNAMED: line} if line.strip() else {} for line in lines.split("\n")]
    return Sheet(name, [UNNAMED], records, lambda index: f"line {index + 1}", grid=True)


class _BadQuotes(FileError):
    pass


def _grid(name: str, text: str, separator: str, *, quoted: bool) -> Iterator[Line]:
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, quoting=quoting, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BadQuotes(
            f"{name}, line {line}: {error}. Close each quoted cell, and double the quotes in it."
        ) from None


def _best_header(text: str, separator: str, named: Collection[str]) -> tuple[int, int]:
    top = text[:100_000].replace('"', "").splitlines()[:HEADER_ROWS]
    return max((header_rank(line.split(separator), named) for line in top), default=(0, 0))


def _read_parquet(name: str, data: bytes, limits: Limits) -> Sheet:
    records, size = [], 0
    try:
        file = pq.ParquetFile(io.BytesIO(data))
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        stored = sum(group.total_byte_size for group in groups)
        limits.check(name, size=stored, rows=file.metadata.num_rows)
        # Small batches, because a value that is stored once can fill any number of rows.
        for batch in file.iter_batches(batch_size=64):
            size += batch.nbytes
            limits.check(name, size=size)
            records += batch.to_pylist()
    except (pa.ArrowException, OSError):
        raise FileError(f"{name} is not a readable Parquet file. Export it again.") from None
    return from_values(name, records, lambda index: f"row {index + 1}")
