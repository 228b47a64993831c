"""The one path from checked rows to a result: join, extract, score, aggregate."""

import math
import re
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import filterfalse
from typing import Any, NamedTuple

from .extraction import BadExtraction, extract
from .inputs import Column
from .no_answer import apply_threshold, best_keys, official_keys, probabilities_of
from .options import MEASURES, Settings, signature
from .robust import UNSPACED
from .rows import Rows, Table, check_rules, join
from .scoring import explain_row, score_table
from .spans import as_spans
from .uncertainty import interval, paired


class Run(NamedTuple):
    """One system's rows and their scores from 0 to 1."""

    settings: Settings
    table: Table  # Its predictions are those after extraction.
    columns: dict[str, list[float]]
    official: dict[str, float]  # The keys that the preset adds.
    extraction_misses: int
    notes: list[str]  # Warnings, for each front end to deliver in its own way.

    def mean(self, measure: str) -> float:
        official = self.official.get(measure)
        return _mean(self.columns[measure], self.settings.scale) if official is None else official

    def warn(self, stacklevel: int) -> None:
        for note in self.notes:
            warnings.warn(note, stacklevel=stacklevel + 1)


def run(rows: Rows, settings: Settings, advance: Callable[[int], object] | None = None) -> Run:
    """Score the rows. `advance` is told each time that some more are done."""
    notes: list[str] = []
    check_rules(rows.predictions, rows.references, settings.preset)
    table = join(rows, notes)
    misses = 0
    if settings.extractors:
        table, misses = _extracted(table, rows.predictions, settings)

    scored = score_table(table.predictions, table.references, settings, advance)
    columns = {measure: scored.column(measure) for measure in {*MEASURES[:2], *settings.metrics}}

    official = {}
    if settings.preset.no_answer_report:
        threshold = settings.options["no_answer_threshold"]
        if probabilities := probabilities_of(rows.predictions, table, threshold):
            for measure, scores in columns.items():
                columns[measure] = apply_threshold(scores, table, probabilities, threshold)
            official = best_keys(table, scored, probabilities, settings)
        official = official_keys(table, columns, settings.scale) | official

    if note := _reference_note(table, scored.vanished, settings):
        notes.append(note)
    return Run(settings, table, columns, official, misses, notes)


def _extracted(table: Table, predictions: Column, settings: Settings) -> tuple[Table, int]:
    answers = list(table.predictions)
    misses = 0
    for row, source in enumerate(table.sources):
        if source is None:
            continue
        try:
            answers[row], found = extract(predictions.values[source], settings.extractors)
        except BadExtraction as error:
            raise predictions.error(source, str(error)) from None
        misses += not found
    return table._replace(predictions=answers), misses


_has_unspaced_script = re.compile(f"[{UNSPACED}]").search


def _reference_note(table: Table, vanished: int, settings: Settings) -> str:
    """One warning for references that the settings do not suit, or else ""."""
    total = len(table.references)
    if not total:
        return "There are no rows to score, so every score is 0. Pass predictions and references."
    problems = []
    if vanished:
        problems.append(
            f"In {vanished} of {total} rows the references have text but normalize to nothing, "
            "so an empty or unrelated prediction can match them."
        )
    if settings.tokenize is str.split and "tokenize" not in settings.options:
        firsts: list[Any] = [references[0] for references in table.references if references]
        if settings.preset.spans:
            firsts = [as_spans(first)[0] for first in firsts]
        unspaced = sum(map(bool, map(_has_unspaced_script, filterfalse(str.isascii, firsts))))
        if 2 * unspaced > len(firsts):
            problems.append(
                f"In {unspaced} of {total} rows the reference is in a script written without "
                "spaces, but this preset splits on whitespace, so F1 gives little partial credit."
            )
    if not problems:
        return ""
    if settings.preset.keeps_text:
        return f"{problems[0]} Narrow regexes_to_ignore."
    remedy = "Unless you need this preset's official score, use the preset 'robust'."
    return " ".join((*problems, remedy))


def _mean(scores: Sequence[float], scale: float) -> float:
    # An exact sum, so that the order of rows cannot move even the last digit.
    return scale * math.fsum(scores) / len(scores) if scores else 0.0


def summarize(done: Run, groups: list[str] | None = None, seed: int = 0) -> dict[str, Any]:
    """The result of `compute`."""
    settings, scale = done.settings, done.settings.scale
    columns = {measure: done.columns[measure] for measure in settings.metrics}
    result: dict[str, Any] = done.official | {measure: done.mean(measure) for measure in columns}
    if confidence := settings.options.get("confidence"):
        for measure, scores in columns.items():
            low, high = interval(scores, confidence, binary=settings.is_binary(measure), seed=seed)
            result |= {f"{measure}_ci_low": scale * low, f"{measure}_ci_high": scale * high}
    if groups is not None:
        check_groups(groups, len(done.table.ids))
        result |= _by_group(columns, groups, scale)
    if settings.extractors:
        result["extraction_misses"] = done.extraction_misses
    if settings.options.get("signature"):
        result["signature"] = signature(settings, seed)
    if settings.options.get("per_example"):
        result["per_example"] = list(map(partial(example, done), range(len(done.table.ids))))
    return result


def example(done: Run, row: int) -> dict[str, Any]:
    """One row of `per_example`."""
    settings, table = done.settings, done.table
    return {
        "id": table.ids[row],
        **explain_row(table.predictions[row], table.references[row], settings),
        **{measure: settings.scale * done.columns[measure][row] for measure in settings.metrics},
    }


def check_groups(groups: list[str], rows: int) -> None:
    if len(groups) != rows:
        raise ValueError(
            f"groups has {len(groups)} labels for {rows} reference rows. Pass one label per row."
        )


def _by_group(columns: dict[str, list[float]], groups: list[str], scale: float) -> dict[str, float]:
    members: dict[str, list[int]] = {}
    for row, label in enumerate(groups):
        members.setdefault(label, []).append(row)
    result = {}
    for label, rows in sorted(members.items()):
        for measure, scores in columns.items():
            result[f"{measure}/{label}"] = _mean([scores[row] for row in rows], scale)
        result[f"count/{label}"] = len(rows)
    return result


def contrast(baseline: Run, candidate: Run, seed: int = 0) -> dict[str, Any]:
    """The result of `compare`, for two runs with the same references and settings."""
    settings, scale = baseline.settings, baseline.settings.scale
    confidence = settings.options.get("confidence", 0.95)
    result: dict[str, Any] = {}
    for measure in settings.metrics:
        scores = baseline.columns[measure], candidate.columns[measure]
        before, after = baseline.mean(measure), candidate.mean(measure)
        low, high, p = paired(*scores, confidence, binary=settings.is_binary(measure), seed=seed)
        result |= {
            f"{measure}_baseline": before,
            f"{measure}_candidate": after,
            f"{measure}_difference": after - before,
            f"{measure}_ci_low": scale * low,
            f"{measure}_ci_high": scale * high,
            f"{measure}_p_value": p,
        }
    if settings.extractors:
        result["extraction_misses_baseline"] = baseline.extraction_misses
        result["extraction_misses_candidate"] = candidate.extraction_misses
    if settings.options.get("signature"):
        result["signature"] = signature(settings, seed)
    return result


def contrast_notes(baseline: Run, candidate: Run) -> list[str]:
    """The two runs' warnings: once if both have it, and otherwise with the system's name."""
    shared = [note for note in baseline.notes if note in candidate.notes]
    systems = (("Baseline", baseline), ("Candidate", candidate))
    return shared + [
        f"{name}: {note}" for name, done in systems for note in done.notes if note not in shared
    ]
