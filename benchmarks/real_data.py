"""Load the public data sets. docs/development.md gives their sources and the folder's layout."""

import json
from pathlib import Path
from typing import Any


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def squad_references(path: Path) -> list[dict[str, Any]]:
    """Records as the `squad` data set on the Hub has them, with the passage where there is one."""
    return [
        {
            "id": question["id"],
            "question": question["question"],
            "context": paragraph.get("context"),
            "answers": {
                "text": [answer["text"] for answer in question["answers"]],
                "answer_start": [answer.get("answer_start", 0) for answer in question["answers"]],
            },
        }
        for article in read_json(path)["data"]
        for paragraph in article["paragraphs"]
        for question in paragraph["qas"]
    ]


def natural_questions(path: Path) -> tuple[list[str], list[list[str]]]:
    """Predictions and references. Of a list of predictions, the file's authors take the first."""
    with path.open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    given = [row["prediction"] for row in rows]
    return [p if isinstance(p, str) else p[0] for p in given], [row["answer"] for row in rows]


def evouna(folder: Path) -> tuple[list[str], list[list[str]], list[bool]]:
    """Long answers of four chat models, their references, and the EVOUNA team's verdicts."""
    rows = [
        (row[f"answer_{model}"], row["golden_answer"].split("/"), row[f"judge_{model}"])
        for model in ("gpt35", "chatgpt", "gpt4", "newbing")
        for row in read_json(folder / "evouna/NQ.json")
        if not row["improper"] and None not in (row[f"answer_{model}"], row[f"judge_{model}"])
    ]
    predictions, references, verdicts = map(list, zip(*rows, strict=True))
    return predictions, references, verdicts
