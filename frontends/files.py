"""From sheets to scores: pick the columns, pair the rows, and put errors in the file's terms."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..inputs import Column, RowError, read_groups, read_predictions, read_references, show
from ..options import Settings, resolve
from ..presets import presets_with
from ..results import Run, contrast_notes, run
from ..rows import Rows
from .cells import parse_cell
from .sheets import NAMES, UNNAMED, FileError, Sheet, plain_name
from .workbooks import Formatted

FLAGS = "--prediction-column, --reference-column and --id-column"


class Columns(NamedTuple):
    """The columns that the user named. An id of "" means that ids are not to be used."""

    prediction: str | None = None
    reference: str | None = None
    id: str | None = None
    group: str | None = None

    def named(self) -> list[str]:
        return [name for name in self if name]


class Outcome(NamedTuple):
    runs: list[Run]  # One for each system.
    groups: list[str] | None
    notes: list[str]


class Part(NamedTuple):
    """The records of a sheet that count as rows."""

    sheet: Sheet
    indexes: list[int]

    def cells(self, column: str, convert: Callable[[Any], Any] | None = None) -> list[Any]:
        values = []
        for index in self.indexes:
            record = self.sheet.records[index]
            try:
                if record and column not in record:
                    raise ValueError(
                        f"has no {column!r}, only {show(record)}. Add it, or remove the row."
                    )
                value = record.get(column, "")
                if isinstance(value, Formatted):
                    raise ValueError(
                        f"{column!r} is stored as {value}, so the typed text is lost. "
                        "Format the column as Text and enter it again."
                    )
                values.append(convert(value) if convert else value)
            except ValueError as error:
                raise self.sheet.error(index, str(error)) from None
        return values

    def error(self, error: RowError) -> FileError:
        return self.sheet.error(self.indexes[error.row], f"in the {error.side}, {error.problem}")


def score_sheets(
    gold: Sheet,
    systems: Sequence[Sheet],
    columns: Columns,
    options: dict[str, Any],
    advance: Callable[[int], object] | None = None,
) -> Outcome:
    """Score each system's sheet, which may be `gold` itself, against `gold`."""
    if options.get("preset") is None and gold.squad_version == 2:
        options = options | {"preset": "squad_v2"}
    settings = resolve(options)
    _check_named(columns, gold, systems)
    notes = list(dict.fromkeys(note for sheet in (gold, *systems) for note in sheet.notes))

    reference = _require(gold, "reference", columns, alone=gold not in systems)
    predicted = [
        _require(sheet, "prediction", columns, alone=sheet is not gold) for sheet in systems
    ]
    truth = _gold_part(gold, gold in systems, settings, notes)
    id_column = pick_column(gold, "id", columns)
    ids = truth.cells(id_column) if id_column else range(len(truth.indexes))
    answers = truth.cells(reference, lambda cell: _references(cell, gold, settings))
    group = _find(gold, columns.group)
    try:
        references = read_references(_records(ids, answers=answers))
        groups = read_groups(truth.cells(group)) if group else None
    except RowError as error:
        raise truth.error(error) from None

    runs = []
    for sheet, prediction in zip(systems, predicted, strict=True):
        if sheet is gold and prediction == reference:
            raise FileError(f"{reference!r} cannot be both the predictions and the references.")
        own_id = pick_column(sheet, "id", columns) if id_column else None
        if columns.id and not own_id:
            lacking = sheet if id_column else gold
            notes.append(f"{lacking.name} has no id column, so rows are paired by position.")
        part = truth if sheet is gold else _system_part(sheet, truth, by_id=bool(own_id))
        try:
            predictions = _predictions(part, prediction, own_id, ids, settings)
            runs.append(run(Rows(predictions, references), settings, advance))
        except RowError as error:
            raise (truth if error.side == "references" else part).error(error) from None
    return Outcome(runs, groups, notes + (contrast_notes(*runs) if runs[1:] else runs[0].notes))


# Columns


def _find(sheet: Sheet, name: str | None) -> str | None:
    if not name or name in sheet.columns:
        return name or None
    return next((c for c in sheet.columns if plain_name(c) == plain_name(name)), None)


def _listing(sheet: Sheet) -> str:
    shown = ", ".join(map(show, sheet.columns[:40]))
    return f"Its columns are {shown}. Choose with {FLAGS}."


def _check_named(columns: Columns, gold: Sheet, systems: Sequence[Sheet]) -> None:
    for name, sheets in (
        (columns.prediction, systems),
        (columns.reference, [gold]),
        (columns.id, [gold, *systems]),
        (columns.group, [gold]),
    ):
        if name and not any(_find(sheet, name) for sheet in sheets):
            raise FileError(f"{sheets[0].name} has no column {name!r}. {_listing(sheets[0])}")


def pick_column(sheet: Sheet, role: str, columns: Columns) -> str | None:
    """The named column or else the one with a usual name. Several of those are an error."""
    named = getattr(columns, role)
    if (chosen := _find(sheet, named)) or named == "":
        return chosen
    taken = {_find(sheet, name) for name in (columns.prediction, columns.reference, columns.id)}
    found = [c for c in sheet.columns if plain_name(c) in NAMES[role] and c not in taken]
    if len(found) > 1:
        rivals = " or ".join(map(repr, found))
        raise FileError(f"{sheet.name}: the {role} column could be {rivals}. {_listing(sheet)}")
    return found[0] if found else None


def _require(sheet: Sheet, role: str, columns: Columns, *, alone: bool) -> str:
    """`alone` says that the sheet holds only this side."""
    if found := pick_column(sheet, role, columns):
        return found
    if role == "prediction" and sheet.squad_version:
        raise FileError(f"{sheet.name} holds gold answers. Give it first, then the predictions.")
    rest = [column for column in sheet.columns if plain_name(column) not in NAMES["id"]]
    if alone and len(rest) == 1:
        name = plain_name(rest[0])
        # In a grid, a lone unknown name may be the first answer of a file without a header.
        is_name = not sheet.grid or name in (UNNAMED, *NAMES["reference"]) or sheet.columns[1:]
        if is_name and name not in NAMES["prediction"]:
            return rest[0]
    if rest == [UNNAMED]:
        raise FileError(f"{sheet.name} has one answer a row. Give a gold file, then predictions.")
    raise FileError(f"{sheet.name}: no {role} column was found. {_listing(sheet)}")


# Rows


def _filled(sheet: Sheet) -> list[int]:
    return [index for index, record in enumerate(sheet.records) if record]


def _gold_part(gold: Sheet, combined: bool, settings: Settings, notes: list[str]) -> Part:
    indexes = _filled(gold)
    if not indexes:
        raise FileError(f"{gold.name} has no rows.")
    # With no other column to fill, a blank row is also how "no answer" is written.
    if settings.preset.unanswerable and len(gold.columns) == 1 + combined:
        if blanks := len(gold.records) - len(indexes):
            notes.append(
                f"{gold.name} has {blanks} blank rows (the first is "
                f"{gold.locate(gold.records.index({}))}), which are scored as unanswerable "
                "questions. Remove them if they are not."
            )
        return Part(gold, list(range(len(gold.records))))
    # In one column, skipping a blank row would shift the rest against the predictions.
    return Part(gold, list(range(indexes[-1] + 1)) if len(gold.columns) == 1 else indexes)


def _system_part(sheet: Sheet, truth: Part, *, by_id: bool) -> Part:
    indexes, wanted = _filled(sheet), len(truth.indexes)
    if len(sheet.columns) == 1:
        # A blank row is an empty prediction, unless it comes after the last reference.
        last = indexes[-1] + 1 if indexes else 0
        indexes = list(range(max(last, min(wanted, len(sheet.records)))))
    if not by_id and len(indexes) != wanted:
        blanks = " (blank lines count as answers)" * (len(indexes) > len(_filled(sheet)))
        raise FileError(
            f"{sheet.name} has {len(indexes)} rows{blanks} and {truth.sheet.name} has {wanted}. "
            "Give one prediction per reference row, or an id column in both files."
        )
    return Part(sheet, indexes)


def _references(cell: Any, sheet: Sheet, settings: Settings) -> Any:
    if not isinstance(cell, str):
        return cell
    if cell.strip() or not sheet.grid:
        return parse_cell(cell)
    if settings.preset.unanswerable:
        return []
    raise ValueError(
        "the reference is blank. Fill it in or remove the row. If the question has no answer, "
        f'use one of the presets {presets_with("unanswerable")}. For empty text, write [""].'
    )


def _predictions(
    part: Part, column: str, id_column: str | None, gold_ids: Sequence[Any], settings: Settings
) -> Column:
    def convert(cell: Any) -> Any:
        # lm-evaluation-harness logs a list with one response for each request.
        if column == "filtered_resps" and isinstance(cell, list) and len(cell) == 1:
            cell = cell[0]
        return parse_cell(cell) if settings.preset.spans and isinstance(cell, str) else cell

    if column == "filtered_resps":
        _check_one_filter(part)
    fields = {"prediction_text": part.cells(column, convert)}
    probability = _find(part.sheet, "no_answer_probability")
    if probability and settings.preset.no_answer_report:
        fields["no_answer_probability"] = part.cells(probability, _probability)
    ids = part.cells(id_column) if id_column else gold_ids
    return read_predictions(_records(ids, **fields))


def _check_one_filter(part: Part) -> None:
    filters = sorted({str(record.get("filter")) for record in part.sheet.records})
    if len(filters) > 1:
        raise FileError(
            f"{part.sheet.name} has each question once for each of the filters "
            f"{show(filters)}. Keep the lines of one filter."
        )


def _probability(cell: Any) -> Any:
    try:
        return float(cell) if isinstance(cell, str) else cell
    except ValueError:
        raise ValueError(f"got the no_answer_probability {show(cell)}. Write it as 0.25.") from None


def _records(ids: Sequence[Any], **fields: list[Any]) -> list[dict[str, Any]]:
    keys = ("id", *fields)
    return [dict(zip(keys, row, strict=True)) for row in zip(ids, *fields.values(), strict=True)]
