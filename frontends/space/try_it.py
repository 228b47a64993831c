"""The tab that explains the score of one prediction."""

import os
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import gradio as gr

from ...normalization import SWITCHES, in_order, keeping_text
from ...options import Settings, resolve
from ...presets import PRESETS
from ...results import Run, example, run
from ...rows import read_rows
from . import markup
from .controls import LIVE, NO_EXTRACTION, build_controls, chosen_options, nearest_language
from .markup import TITLES, Html, figure, quoted, section, table, tag

MAX_CHARACTERS = 20_000  # Every keystroke is scored under every preset.
_MAX_TOKENS = 300

# A prediction, references, preset, language and extraction.
EXAMPLES = {
    "Partial credit": (
        "The Scottish inventor, Alexander Bell.",
        "Alexander Graham Bell\nA. G. Bell",
        "squad",
        "en",
        "",
    ),
    "A paraphrase scores 0": ("the French capital city", "Paris", "squad", "en", ""),
    "SQuAD's rule equates 2.5 and 25": ("2.5 km", "25 km", "squad", "en", ""),
    "Chinese": ("北京市", "北京", "robust", "zh", ""),
    "A reasoning trace": (
        "<think>Bergen was the capital once, but no longer.</think>\nThe answer is **Oslo**.",
        "Oslo",
        "robust",
        "en",
        "auto",
    ),
}


def _example(name: str) -> list[Any]:
    *values, extraction = EXAMPLES[name]
    return [*values, extraction or NO_EXTRACTION, list(SWITCHES)]


def build() -> None:
    first = _example(next(iter(EXAMPLES)))
    summary, steps, presets, code = explain(*first)
    report = partial(gr.HTML, elem_classes="report")
    with gr.Row(elem_classes="examples"):
        buttons = {name: gr.Button(name, size="sm", scale=0, min_width=0) for name in EXAMPLES}
    with gr.Row():
        with gr.Column(min_width=300):
            inputs = [
                gr.Textbox(first[0], label="Prediction", lines=3, max_lines=8),
                gr.Textbox(first[1], label="References, one a line", lines=3, max_lines=8),
            ]
        with gr.Column(min_width=300):
            outputs: list[Any] = [report(summary, elem_id="summary")]
    inputs += build_controls()
    with gr.Row():
        with gr.Column(min_width=300):
            outputs.append(report(steps, elem_id="steps"))
            call = gr.Code(
                code,
                "python",
                label="The same in Python",
                elem_id="call",
                interactive=False,
                show_line_numbers=False,
                wrap_lines=True,
            )
        with gr.Column(min_width=300):
            outputs += [report(presets, elem_id="presets"), call]

    gr.on([component.change for component in inputs], explain, inputs, outputs, **LIVE)
    for name, button in buttons.items():
        button.click(partial(_example, name), None, inputs, **LIVE)


def explain(prediction: str | None, lines: str | None, *controls: Any) -> tuple[str, ...]:
    """The scores and tokens, the steps, the other presets, and the Python call."""
    prediction, lines = prediction or "", lines or ""
    references = [line for line in lines.split("\n") if line.strip()]
    try:
        if len(prediction) + len(lines) > MAX_CHARACTERS:
            raise ValueError(f"This tab takes {MAX_CHARACTERS:,} characters. Use Score a file.")
        options = chosen_options(*controls)
        if not references and not PRESETS[options["preset"]].unanswerable:
            raise ValueError("Type a reference. This preset needs at least one.")
        done = _score(prediction, references, options)
    except ValueError as error:
        return markup.problem(error), "", "", ""
    row = example(done, 0)
    scores = markup.cards((title, figure(row.get(key)), "") for key, title in TITLES.items())
    notes = map(markup.notice, done.notes)
    return (
        markup.join([scores, _tokens(row, done.settings), *notes]),
        _steps(prediction, row, done.settings),
        _other_presets(prediction, references, options),
        _python_call(prediction, references, options, done.settings),
    )


def _score(prediction: str, references: list[str], options: dict[str, Any]) -> Run:
    metrics = None if PRESETS[options["preset"]].spans else list(TITLES)
    return run(read_rows([prediction], [references]), resolve(options | {"metrics": metrics}))


def _tokens(row: dict[str, Any], settings: Settings) -> Html:
    if row["prediction"] is None:
        return markup.notice("The reasoning never closes, so there is no answer to score.")
    predicted = settings.tokenize(row["normalized_prediction"])
    gold = settings.tokenize(row["normalized_reference"])
    legend = (tag("span", kind, css=f"token {kind}") for kind in ("shared", "extra", "missing"))
    return markup.join(
        [
            section("Prediction's tokens", _marked(predicted, gold, "extra", settings.sets)),
            section("Best reference's tokens", _marked(gold, predicted, "missing", settings.sets)),
            tag("p", "Key: ", *legend, css="legend muted"),
        ]
    )


def _marked(tokens: Sequence[Hashable], others: Sequence[Hashable], kind: str, sets: bool) -> Html:
    unused = Counter(others)
    marked = []
    for token in tokens[:_MAX_TOKENS]:
        state = "shared" if unused[token] > 0 else kind
        unused[token] -= not sets
        shown = tag("bdi", "␣" if token == " " else token)
        marked.append(tag("span", shown, css=f"token {state}", title=state))
    if len(tokens) > _MAX_TOKENS or not tokens:
        rest = f"and {len(tokens) - _MAX_TOKENS:,} more" if tokens else "none"
        marked.append(tag("span", rest, css="muted"))
    return tag("p", *marked, css="tokens")


def _steps(prediction: str, row: dict[str, Any], settings: Settings) -> Html:
    stages = [("as given", prediction, row["best_reference"])]
    if settings.extractors:
        stages.append(("extract the answer", row["prediction"], row["best_reference"]))
    for step in settings.steps:
        apply = (keeping_text if settings.preset.keeps_text else in_order)([step.apply])
        _, answer, gold = stages[-1]
        stages.append((step.label, answer and apply(answer), apply(gold)))
    rows = ((label, quoted(answer), quoted(gold)) for label, answer, gold in stages)
    return section("Step by step", table(("Step", "Prediction", "Best reference"), rows, "steps"))


def _other_presets(prediction: str, references: list[str], options: dict[str, Any]) -> Html:
    rows = []
    for name, preset in PRESETS.items():
        language = nearest_language(name, options.get("language"))
        scores = [None, None]
        if references or preset.unanswerable:
            chosen = {"preset": name, "language": language, "extract": options.get("extract")}
            scores = map(_score(prediction, references, chosen).mean, ("exact_match", "f1"))
        title = f"{name} ({language})" if language else name
        label = tag("b", title) if name == options["preset"] else title
        rows.append((label, tag("span", preset.summary, css="muted"), *map(figure, scores)))
    header = ("Preset", "Made for", "EM", "F1")
    return section("Under each preset, with all its steps", table(header, rows, "presets"))


def _python_call(
    prediction: str, references: list[str], options: dict[str, Any], settings: Settings
) -> str:
    keywords = {"predictions": [prediction], "references": [references], **options}
    keywords["metrics"] = list(settings.metrics)
    # repr keeps any text a string literal.
    arguments = "".join(f"    {name}={value!r},\n" for name, value in keywords.items())
    name = os.environ.get("SPACE_ID", "exact_match_f1")
    return (
        f"import evaluate\n\nmetric = evaluate.load({name!r})\n"
        f"result = metric.compute(\n{arguments})\nprint(result)"
    )
