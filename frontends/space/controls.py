"""The scoring controls that both tabs have. None of them takes a regular expression."""

from typing import Any

import gradio as gr

from ...extraction import NAMED_STEPS
from ...normalization import SWITCHES
from ...presets import PRESETS, get_preset

AUTOMATIC = "automatic"
NO_EXTRACTION = "none"
# For events that follow the visitor's typing. The page's routes are no interface to build on.
LIVE: dict[str, Any] = {
    "show_progress": "hidden",
    "trigger_mode": "always_last",
    "api_visibility": "undocumented",
}
_SWITCH_LABELS = ("Lowercase", "Remove punctuation", "Remove articles", "Fix whitespace")


def nearest_language(preset: str, wanted: str | None) -> str | None:
    """The preset's code for the language, else English, or None if it takes no language."""
    codes = PRESETS[preset].languages
    if not codes or wanted in codes:
        return wanted if codes else None
    return next((code for code in codes if code[:2] == (wanted or "")[:2]), "en")


def build_controls(*, automatic: bool = False) -> list[Any]:
    """The components, in the order of the arguments of `chosen_options`."""
    names = [AUTOMATIC] * automatic + list(PRESETS)
    with gr.Row():
        preset = gr.Dropdown(names, label="Preset", filterable=False, min_width=185)
        # Gradio would refuse a value that is sent just as the choices change.
        language = gr.Dropdown(
            ["en"], label="Language", interactive=False, allow_custom_value=True, min_width=125
        )
        extraction = gr.Dropdown(
            [NO_EXTRACTION, *NAMED_STEPS], label="Extraction", filterable=False, min_width=185
        )
        switches = gr.CheckboxGroup(
            list(zip(_SWITCH_LABELS, SWITCHES, strict=True)),
            value=list(SWITCHES),
            label="Normalization steps, where the preset has them",
            scale=6,
            min_width=300,
        )
    preset.change(_offer_languages, [preset, language], language, **LIVE)
    return [preset, language, extraction, switches]


def _offer_languages(preset: str, language: str) -> dict[str, Any]:
    if preset not in PRESETS or not PRESETS[preset].languages:
        return gr.update(interactive=False)
    value = nearest_language(preset, language)
    return gr.update(choices=list(PRESETS[preset].languages), value=value, interactive=True)


def chosen_options(
    preset: str, language: str | None, extraction: str, switches: list[str]
) -> dict[str, Any]:
    """The keywords of `compute` that differ from its defaults."""
    options: dict[str, Any] = {}
    present: Any = SWITCHES
    if preset in PRESETS:
        options["preset"] = preset
        if not PRESETS[preset].languages:
            language = None
        present = {step.switch for step in get_preset(preset, language).steps}
        if language:
            options["language"] = language
    if extraction in NAMED_STEPS:
        options["extract"] = extraction
    return options | {s: False for s in SWITCHES if s in present and s not in switches}
