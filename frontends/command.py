"""The `exact-match-f1` command."""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from tqdm import tqdm

from ..extraction import NAMED_STEPS
from ..normalization import SWITCHES
from ..options import MEASURES, OPTIONS, OVERLAPS, TOKENIZERS, VERSION, check_options
from ..presets import PRESETS, presets_with
from ..results import contrast, summarize
from . import export
from .files import Columns, score_sheets
from .readers import SUFFIXES, read_file


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {' '.join(message.splitlines())}\n")


def _pattern(text: str) -> list[re.Pattern[str]]:
    try:
        return [re.compile(text)]
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from None


def _parser() -> argparse.ArgumentParser:
    presets = "\n".join(f"  {name:<14}{preset.summary}" for name, preset in PRESETS.items())
    parser = _Parser(
        prog="exact-match-f1",
        usage="%(prog)s FILE [options]\n       %(prog)s GOLD PREDICTIONS [PREDICTIONS] [options]",
        description="Print Exact Match and token F1 as JSON. Two prediction files are compared.\n"
        f"Formats, gzipped or not: {' '.join(SUFFIXES)}",
        epilog=f"presets:\n{presets}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("files", nargs="+", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=VERSION)
    several: dict[str, Any] = {"nargs": "+", "action": "extend"}

    add = parser.add_argument_group("columns").add_argument
    add("--prediction-column", metavar="NAME")
    add("--reference-column", metavar="NAME")
    add("--id-column", metavar="NAME", help="'' pairs rows by position")

    add = parser.add_argument_group("scoring").add_argument
    add("--preset", help="default: squad, or squad_v2 for a SQuAD 2.0 gold file")
    add("--language", help=f"for {presets_with('languages')}")
    for switch in ("normalize", *SWITCHES):
        flag = switch.replace("_", "-")
        if switch == "remove_articles":
            add(f"--{flag}", nargs="?", const=True, choices=["leading"])
            add(f"--no-{flag}", dest=switch, action="store_const", const=False)
        else:
            add(f"--{flag}", action=argparse.BooleanOptionalAction)
    add("--regexes-to-ignore", metavar="REGEX", help="deleted from both sides first", **several)
    add("--tokenize", choices=TOKENIZERS)
    add("--overlap", choices=OVERLAPS)
    add("--extract", metavar="STEP", help=", ".join(NAMED_STEPS), **several)
    add(
        "--extract-pattern",
        dest="extract",
        action="append",
        type=_pattern,
        metavar="REGEX",
        help="a step that takes the first group, or else the match",
    )
    add("--abstentions", metavar="PHRASE", help='phrases that mean "no answer"', **several)
    add("--no-answer-threshold", type=float, metavar="P", help="for no_answer_probability")

    add = parser.add_argument_group("output").add_argument
    add("--metrics", metavar="NAME", help=", ".join(MEASURES), **several)
    add("--scale", type=float, help="100 (the default) or 1")
    add("--confidence", type=float, metavar="LEVEL", help="add intervals, for example at 0.95")
    add("--signature", action="store_true", help="add a line that records the settings")
    add("--group-by", metavar="COLUMN", help="add scores by a column of the gold file")
    add("--per-example", type=Path, metavar="OUT", help="write each row to a .csv or .jsonl file")
    return parser


def _options(arguments: argparse.Namespace) -> dict[str, Any]:
    options = {name: getattr(arguments, name) for name in OPTIONS if name != "per_example"}
    for name in ("metrics", "extract"):
        if items := options[name]:
            lists = (item.split(",") if isinstance(item, str) else item for item in items)
            options[name] = [item for several in lists for item in several]
    return check_options(options)


def _check_files(arguments: argparse.Namespace) -> None:
    files, out = arguments.files, arguments.per_example
    if len(files) > 3:
        raise ValueError(
            f"Got {len(files)} files. Give a gold file and at most two of predictions."
        )
    if len(files) == 3 and (out or arguments.group_by):
        raise ValueError("--per-example and --group-by need a single predictions file.")
    if out and out.suffix.lower() not in export.SUFFIXES:
        raise ValueError(f"--per-example {out}: use a name that ends in .csv or .jsonl.")
    if out and out.resolve() in [path.resolve() for path in files]:
        raise ValueError(f"--per-example {out} would overwrite an input. Choose another name.")
    if out and not out.parent.is_dir():
        raise ValueError(f"--per-example {out}: there is no folder {out.parent}. Create it first.")


def _score(arguments: argparse.Namespace) -> tuple[dict[str, Any], list[str]]:
    _check_files(arguments)
    options = _options(arguments)
    columns = Columns(
        arguments.prediction_column,
        arguments.reference_column,
        arguments.id_column,
        arguments.group_by,
    )
    gold, *systems = (read_file(path, columns.named()) for path in arguments.files)
    systems = systems or [gold]
    # With disable=None, tqdm draws only on a terminal.
    total = len(gold.records) * len(systems)
    with tqdm(total=total, unit=" rows", delay=1, leave=False, disable=None) as bar:
        runs, groups, notes = score_sheets(gold, systems, columns, options, bar.update)
    result = contrast(runs[0], runs[1]) if runs[1:] else summarize(runs[0], groups)
    if arguments.per_example:
        export.write_examples(runs[0], arguments.per_example)
    return result, notes


def main(argv: Sequence[str] | None = None) -> None:
    parser = _parser()
    arguments = parser.parse_intermixed_args(argv)
    try:
        result, notes = _score(arguments)
    except (ValueError, TypeError, ImportError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    for note in notes:
        print(f"{parser.prog}: warning: {note}", file=sys.stderr)
    print(json.dumps(result, indent=2))
