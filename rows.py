"""Hold rows until they are scored, then pair each reference with its prediction."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from .inputs import Answer, Column, Id, read_predictions, read_references, show
from .presets import Preset, presets_with


@dataclass
class Rows:
    """Checked predictions and references, not yet joined."""

    predictions: Column = field(default_factory=lambda: Column("predictions"))
    references: Column = field(default_factory=lambda: Column("references"))

    def __post_init__(self) -> None:
        predictions, references = self.predictions, self.references
        for keyed, plain in ((predictions, references), (references, predictions)):
            if keyed.ids and plain.values and not plain.ids:
                raise ValueError(
                    f"There are ids in {keyed.name} (such as {keyed.ids[0]!r}) but not in "
                    f"{plain.name}. Give ids on both sides, or on neither to pair by position."
                )
        if not self.keyed and len(predictions.values) != len(references.values):
            raise ValueError(
                f"{predictions.name} has {len(predictions.values)} rows and references has "
                f"{len(references.values)}. Pass one prediction per reference row, or give ids."
            )

    @property
    def keyed(self) -> bool:
        return bool(self.predictions.ids or self.references.ids)

    def __bool__(self) -> bool:
        return bool(self.predictions.values or self.references.values)

    def extend(self, other: "Rows") -> None:
        if self and other and self.keyed != other.keyed:
            raise ValueError(
                "Rows with ids cannot be mixed with rows without. "
                "Use one form throughout, or call reset() to discard the rows added earlier."
            )
        self.predictions.extend(other.predictions)
        self.references.extend(other.references)


def read_rows(predictions: Any, references: Any) -> Rows:
    return Rows(read_predictions(predictions), read_references(references))


def concatenate(parts: Sequence[Rows]) -> Rows:
    """All the rows in order. The parts are left unchanged."""
    filled = [part for part in parts if part]
    if len(filled) == 1:
        return filled[0]
    whole = Rows()
    for part in filled:
        whole.extend(part)
    return whole


class Share(NamedTuple):
    """What one process brings to a `compute`."""

    added: Rows
    passed: Rows
    groups: list[str] | None

    def dump(self) -> str:
        """Text that Arrow can store. JSON's own escapes would fuse two lone surrogates."""
        text = json.dumps(self, default=vars, ensure_ascii=False)
        return text.encode("utf-8", "surrogatepass").decode("latin-1")

    @staticmethod
    def load(dumped: str) -> "Share":
        *parts, groups = json.loads(dumped.encode("latin-1").decode("utf-8", "surrogatepass"))
        for column in chain.from_iterable(part.values() for part in parts):
            column["values"] = list(map(_as_tuples, column["values"]))
        added, passed = (Rows(*(Column(**c) for c in part.values())) for part in parts)
        return Share(added, passed, groups)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


class Table(NamedTuple):
    """Paired rows, in the references' order."""

    ids: Sequence[Id]
    predictions: Sequence[Answer | None]  # None where there is nothing to score.
    references: Sequence[tuple[Answer, ...]]
    sources: Sequence[int | None]  # Each prediction's place in its own column.


def join(rows: Rows, notes: list[str]) -> Table:
    """Pair the rows by id, or else by position. Unpaired rows are reported in `notes`."""
    predictions, references = rows.predictions, rows.references
    places = range(len(references.values))
    if not rows.keyed:
        return Table(places, predictions.values, references.values, places)
    wanted = unique_keys(references)
    if predictions.ids == references.ids:
        return Table(references.ids, predictions.values, references.values, places)

    offered = {key: row for row, key in enumerate(unique_keys(predictions))}
    sources = [offered.pop(key, None) for key in wanted]
    if missing := sources.count(None):
        notes.append(
            f"{missing} of {len(wanted)} references have no prediction and score 0 (the first is "
            f"id {references.ids[sources.index(None)]!r}). Check that the ids agree."
        )
    if offered:
        notes.append(
            f"{len(offered)} of {len(predictions.ids)} predictions have no reference and are "
            f"ignored (the first is id {next(iter(offered))!r}). Check that the ids agree."
        )
    paired = [None if row is None else predictions.values[row] for row in sources]
    return Table(references.ids, paired, references.values, sources)


def unique_keys(column: Column) -> list[str]:
    # JSON turns the key 7 into "7", so the two are one id.
    keys = list(map(str, column.ids))
    if len(set(keys)) < len(keys):
        first: dict[str, int] = {}
        row = next(row for row, key in enumerate(keys) if first.setdefault(key, row) != row)
        raise column.error(row, f"the id {keys[row]!r} is repeated. Give each row its own id.")
    return keys


def check_rules(predictions: Column, references: Column, preset: Preset) -> None:
    """Refuse rows whose shape the preset does not define."""
    if not preset.unanswerable and not all(references.values):
        raise references.error(
            references.values.index(()),
            "got an empty list of references. Add a reference or, if the question has no answer, "
            f"use a preset that defines that: {presets_with('unanswerable')}.",
        )
    if preset.spans:
        for row, alternatives in enumerate(references.values):
            if () in alternatives:
                raise references.error(row, "got an alternative with no spans, []. Remove it.")
        return
    if not predictions.all_text and tuple in map(type, predictions.values):
        row = list(map(type, predictions.values)).index(tuple)
        raise predictions.error(row, _no_spans(predictions.values[row], "Pass one string"))
    if not references.all_text:
        for row, alternatives in enumerate(references.values):
            for alternative in alternatives:
                if type(alternative) is tuple:
                    raise references.error(row, _no_spans(alternative, "Pass one flat list"))


def _no_spans(spans: tuple[str, ...], remedy: str) -> str:
    return (
        f"got the list {show(list(spans))} as one answer. {remedy} or, "
        f"for answers made of several spans, use the preset {presets_with('spans')}."
    )
