"""Write the per-example scores."""

import csv
import json
import re
from pathlib import Path
from typing import Any

from ..results import Run, example

SUFFIXES = (".csv", ".jsonl")

# What a spreadsheet would run as a formula. A signed number is only a number.
_FORMULA = re.compile(r"(?![+-]\d+(?:\.\d+)?\Z)(?:[\t\r]|\s*[=+\-@])")


def write_examples(done: Run, path: Path) -> None:
    """Write CSV or JSON Lines, by the suffix. The file appears whole or not at all."""
    examples = (example(done, row) for row in range(len(done.table.ids)))
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            if path.suffix.lower() == ".csv":
                writer = csv.writer(file)
                writer.writerow(example(done, 0))
                writer.writerows(map(_cell, row.values()) for row in examples)
            else:
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in examples)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "\\x00")  # Python 3.10 cannot write it, nor a spreadsheet show it.
    return "'" + text if _FORMULA.match(text) else text
