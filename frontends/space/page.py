"""Lay out the page and start its server."""

import os
import re
from pathlib import Path

import gradio as gr
from gradio.themes import Default

from . import score_file, try_it

_HEADER = """\
# Exact Match and F1
Score question answering as each benchmark's official script does, and see why. Scores run from
0 to 100."""


def metric_card(readme: str) -> str:
    """The README without its front matter, and with links that work from inside the Space."""
    body = re.sub(r"\A---\n.*?\n---\n", "", readme, flags=re.DOTALL)
    space = os.environ.get("SPACE_ID")
    link = rf"[\1](https://huggingface.co/spaces/{space}/blob/main/\2)" if space else r"\1"
    return re.sub(r"\[([^\]\n]+)\]\((?!https?:)([^)\s]+)\)", link, body)


def build(readme: str) -> gr.Blocks:
    # Uploads and downloads are deleted once they are an hour old.
    with gr.Blocks(
        title="Exact Match and F1", analytics_enabled=False, delete_cache=(600, 3600)
    ) as page:
        gr.Markdown(_HEADER)
        with gr.Tab("Try it"):
            try_it.build()
        with gr.Tab("Score a file"):
            score_file.build()
        with gr.Tab("About"):
            gr.Markdown(metric_card(readme), latex_delimiters=[], elem_id="about")
    return page


def launch(readme: Path) -> None:
    page = build(readme.read_text(encoding="utf-8")).queue(default_concurrency_limit=8)
    page.launch(
        theme=Default(
            primary_hue="blue",
            font=["system-ui", "sans-serif"],
            font_mono=["ui-monospace", "monospace"],
        ),
        css_paths=Path(__file__).with_name("style.css"),
        max_file_size=f"{score_file.LIMITS.size / 1e6:.0f}mb",
        footer_links=[],
    )
