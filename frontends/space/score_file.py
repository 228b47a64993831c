"""The tab that scores uploaded or pasted rows."""

import heapq
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from ...results import Run, contrast, example, summarize
from ..export import write_examples
from ..files import FLAGS, Columns, Outcome, score_sheets
from ..readers import read_file, read_pasted
from ..sheets import UNNAMED, Limits, Sheet
from . import markup
from .controls import AUTOMATIC, LIVE, build_controls, chosen_options
from .markup import TITLES, Html, figure, quoted, section, table, tag

LIMITS = Limits(size=50_000_000, rows=500_000)
_WORST = 10
_PLACEHOLDER = "prediction,answer\nAlexander Bell,Alexander Graham Bell\nOslo,Oslo"


def build() -> None:
    gr.Markdown(
        "JSON, JSON Lines, CSV, TSV, xlsx, Parquet or one answer a line, gzipped or not. "
        f"Up to {LIMITS.size / 1e6:g} MB and {LIMITS.rows:,} rows a file."
    )
    with gr.Row(elem_classes="uploads"):
        sources: list[Any] = [
            gr.File(label=label, elem_id=name, height=130, min_width=240)
            for name, label in (
                ("gold", "Gold answers, or both columns"),
                ("first", "Predictions, if apart"),
                ("second", "Second predictions, to compare"),
            )
        ]
    pasted = gr.Textbox(
        label="Or paste rows in place of the first file",
        placeholder=_PLACEHOLDER,
        lines=3,
        max_lines=8,
    )
    sources.append(pasted)
    with gr.Row():
        columns = [
            gr.Dropdown([AUTOMATIC], label=label, allow_custom_value=True, min_width=130)
            for label in ("Prediction column", "Reference column", "Id column")
        ]
    controls = build_controls(automatic=True)
    button = gr.Button("Score", variant="primary")
    report = gr.HTML(elem_id="file-report", elem_classes="report")
    download = gr.DownloadButton("Download each row's scores (CSV)", visible=False)

    # These hold whole files in memory, so few run at once.
    heavy: dict[str, Any] = {"concurrency_id": "files", "concurrency_limit": 3}
    triggers = [*(source.change for source in sources[:-1]), pasted.blur]
    gr.on(triggers, offer_columns, sources + columns, columns, **LIVE, **heavy)
    inputs = [*sources, *columns, *controls]
    button.click(score, inputs, [report, download], api_visibility="undocumented", **heavy)


def _read(
    gold: str | None, first: str | None, second: str | None, pasted: str | None, named: list[str]
) -> tuple[Sheet, list[Sheet]]:
    """The gold sheet, and one sheet for each system."""
    pasted = pasted if pasted and not pasted.isspace() else ""
    if bool(gold) == bool(pasted):
        raise ValueError("Upload a file of gold answers or paste rows, one or the other.")
    truth = read_file(Path(gold), named, LIMITS) if gold else read_pasted(pasted, named, LIMITS)
    baseline = read_file(Path(first), named, LIMITS) if first else truth
    return truth, [baseline, read_file(Path(second), named, LIMITS)] if second else [baseline]


def offer_columns(*values: Any) -> list[dict[str, Any]]:
    sources, chosen = values[:4], values[4:]
    try:
        gold, systems = _read(*sources, named=[])
    except ValueError:  # Reported when the visitor asks for a score.
        return [gr.update(choices=[AUTOMATIC], value=AUTOMATIC) for _ in chosen]
    updates = []
    for value, sheets in zip(chosen, (systems, [gold], [gold, *systems]), strict=True):
        names = [name for sheet in sheets for name in sheet.columns[:100] if name != UNNAMED]
        offered = list(dict.fromkeys([AUTOMATIC, *filter(str.isprintable, names)]))
        # A choice that still fits is not sent back, since that could undo a newer one.
        reset: dict[str, Any] = {} if value in offered else {"value": AUTOMATIC}
        updates.append(gr.update(choices=offered, **reset))
    return updates


def score(*values: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    sources, chosen, controls = values[:4], values[4:7], values[7:]
    no_download = gr.update(visible=False)
    try:
        columns = Columns(*(None if name == AUTOMATIC else name for name in chosen))
        options = chosen_options(*controls) | {"confidence": 0.95, "signature": True}
        outcome = score_sheets(*_read(*sources, named=columns.named()), columns, options)
    except (ValueError, TypeError, ImportError) as error:
        yield markup.problem(str(error).replace(FLAGS, "the column menus")), no_download
        return
    report = _report(outcome)
    # Gradio copies the file into its cache, which it empties, before this resumes.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "per_example.csv")
        write_examples(outcome.runs[-1], path)
        yield report, gr.update(value=str(path), visible=True)


def _report(outcome: Outcome) -> Html:
    done = outcome.runs[-1]
    result = summarize(done)
    cards = [(TITLES[m], figure(result[m]), _interval(result, m)) for m in done.settings.metrics]
    cards.append(("Rows", f"{len(done.table.ids):,}", f"preset {done.settings.options['preset']}"))
    compared = len(outcome.runs) > 1
    return markup.join(
        [
            *map(markup.notice, outcome.notes),
            _comparison(outcome.runs[0], done) if compared else "",
            section(
                "The candidate (the second predictions)" if compared else "Scores",
                markup.cards(cards),
            ),
            _official(done),
            section("Signature", tag("p", result["signature"], css="signature")),
            section("Rows by F1", _histogram(done.columns["f1"])),
            _worst(done),
        ]
    )


def _interval(result: dict[str, Any], measure: str) -> str:
    return f"95%: {result[f'{measure}_ci_low']:.1f} to {result[f'{measure}_ci_high']:.1f}"


def _comparison(baseline: Run, candidate: Run) -> Html:
    result = contrast(baseline, candidate)
    columns = [
        (
            TITLES[measure],
            figure(result[f"{measure}_baseline"]),
            figure(result[f"{measure}_candidate"]),
            f"{result[f'{measure}_difference']:+.1f}",
            _interval(result, measure),
            f"{p:.3f}" if (p := result[f"{measure}_p_value"]) >= 0.001 else "< 0.001",
        )
        for measure in baseline.settings.metrics
    ]
    labels = ("Measure", "Baseline", "Candidate", "Difference", "Its interval", "p-value")
    header, *body = zip(labels, *columns, strict=True)
    return section("Paired comparison", table(header, body))


def _official(done: Run) -> Html:
    rows = [(key, f"{value:.6g}") for key, value in done.official.items()]
    return section("Official keys", table(("Key", "Value"), rows)) if rows else Html()


def _histogram(scores: Sequence[float]) -> Html:
    # Rounding first keeps an F1 of 0.7999999999999999 with 0.8.
    counts = Counter(int(round(score * 10, 9)) for score in scores)
    tallest = max(counts.values())
    bars = (
        tag(
            "li",
            tag("span", f"{10 * tenth} to {10 * tenth + 9}" if tenth < 10 else "100"),
            tag("span", tag("i", style=f"width:{100 * counts[tenth] / tallest:.1f}%")),
            tag("span", f"{counts[tenth]:,}"),
        )
        for tenth in range(11)
    )
    return tag("ol", *bars, css="histogram")


def _worst(done: Run) -> Html:
    scores = done.columns["f1"]
    lowest = heapq.nsmallest(_WORST, range(len(scores)), key=scores.__getitem__)
    rows = [
        (*(quoted(row[key]) for key in ("id", "prediction", "best_reference")), figure(row["f1"]))
        for row in (example(done, index) for index in lowest if scores[index] < 1)
    ]
    listing = table(("Id", "Prediction", "Best reference", "F1"), rows, "worst")
    return section("The worst rows", listing if rows else tag("p", "Every row has F1 100."))
