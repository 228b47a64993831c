"""Recognize a list of answers that was written into one cell."""

import ast
import json
import re
from typing import Any

from ..inputs import show

# The start of a list of strings, of lists or of SQuAD answers; or of one SQuAD `answers` value.
_OPENING = re.compile(
    r"""\s*(?:\[\s*\]\s*$|[\[\s]*\[\s*["'\u2018\u201c]|(?:\[\s*)?\{\s*["'](?:text|answer_start)["'])"""
)
_PYTHON = re.compile(
    r"""(?P<string>"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)(?P<gap>\s+(?=["']))?"""
    r"|array\(|,\s*dtype=\w+|\)|,\s*(?=\])"
)


def parse_cell(cell: str) -> Any:
    """The list that the cell spells in JSON or Python, or else the cell itself."""
    if not _OPENING.match(cell):
        return cell
    for rewrite in (str, _python_to_json):
        try:
            return json.loads(rewrite(cell), parse_float=str, parse_int=str)
        except (ValueError, SyntaxError, RecursionError):
            continue
    if not cell.rstrip().endswith(("]", "}")) and "]" in cell:
        return cell  # Prose that opens with a bracket.
    raise ValueError(
        f"got {show(cell)}, which starts like a list but is not a valid one. "
        'Write it as ["first", "second"], with straight quotes.'
    )


def _python_to_json(cell: str) -> str:
    # pandas saves a NumPy array as ['a' 'b'], which Python itself would read as ['ab'].
    def convert(found: re.Match[str]) -> str:
        if not found["string"]:
            return ""
        return json.dumps(ast.literal_eval(found["string"])) + ("," if found["gap"] else "")

    return _PYTHON.sub(convert, cell)
