"""Time `compute` beside its peers on real data, after checking that their scores agree."""

import argparse
import math
import platform
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import evaluate
from torchmetrics.functional.text import squad as torchmetrics_squad

from exact_match_f1 import ExactMatchF1, f1_score
from tests import plain_rule

from .real_data import evouna, natural_questions, read_json, squad_references
from .timing import medians, report


class Work(NamedTuple):
    name: str
    predictions: list[str]
    references: list[list[str]]
    as_records: bool  # How ours gets the rows. The peers take only records.
    targets: dict[str, int]

    def records(self) -> dict[str, Any]:
        ids = [f"{row:024x}" for row in range(len(self.predictions))]
        return {
            "predictions": [
                {"id": key, "prediction_text": text}
                for key, text in zip(ids, self.predictions, strict=True)
            ],
            # Equal ids that are separate objects, as they are when read from two files.
            "references": [
                {"id": f"{row:024x}", "answers": {"text": texts, "answer_start": [0] * len(texts)}}
                for row, texts in enumerate(self.references)
            ],
        }

    def inputs(self) -> dict[str, Any]:
        plain = {"predictions": self.predictions, "references": self.references}
        return self.records() if self.as_records else plain


def load(folder: Path) -> list[Work]:
    gold = squad_references(folder / "squad_v1.1/dev-v1.1.json")
    bert = read_json(folder / "squad_v1.1/bert_ensemble.json")
    squad = [bert[row["id"]] for row in gold], [row["answers"]["text"] for row in gold]
    nq = natural_questions(folder / "nq_open/NQ_DPR.jsonl")
    return [
        Work("SQuAD v1.1 dev, id records", *squad, True, {"torchmetrics": 35, "evaluate": 20}),
        Work("NQ, plain lists", *nq, False, {"torchmetrics": 18, "evaluate": 10}),
        Work(
            "EVOUNA, long answers", *evouna(folder)[:2], False, {"torchmetrics": 11, "evaluate": 10}
        ),
        Work("8 rows of NQ", nq[0][:8], nq[1][:8], False, {"torchmetrics": 4, "evaluate": 20}),
    ]


def contenders(work: Work, stock: Any) -> dict[str, Callable[[], Any]]:
    records = work.records()
    found = {
        "ours": partial(ExactMatchF1().compute, **work.inputs()),
        "plain rule": partial(plain_rule.corpus, work.predictions, work.references),
        "torchmetrics": partial(torchmetrics_squad, records["predictions"], records["references"]),
    }
    if stock is not None:
        found["evaluate"] = partial(stock.compute, **records)
    return found


def check_scores(work: Work, scorers: dict[str, Callable[[], Any]]) -> None:
    for name, scorer in scorers.items():
        # torchmetrics adds in float32, and gives F1 1 when both sides normalize to nothing.
        preset, tolerance = ("musique", 1e-2) if name == "torchmetrics" else ("squad", 1e-9)
        theirs = scorer()
        for key, ours in ExactMatchF1(preset).compute(**work.inputs()).items():
            if not math.isclose(ours, float(theirs[key]), rel_tol=0, abs_tol=tolerance):
                raise SystemExit(f"{work.name}: {key} is {ours}, but {name} gives {theirs[key]}")


def race(work: Work, stock: Any, repeats: int) -> None:
    scorers = contenders(work, stock)
    check_scores(work, scorers)
    seconds = medians(scorers, repeats)
    ours = seconds.pop("ours")
    cells = [f"{work.name}", f"{ours / len(work.predictions) * 1e6:.1f}"]
    for name, theirs in seconds.items():
        cell = f"{theirs / ours:.1f}"
        if target := work.targets.get(name):
            cell += f" (target {target}{', missed' * (theirs / ours < target)})"
        cells.append(cell)
    print("| " + " | ".join(cells) + " |", flush=True)


def in_batches(metric: ExactMatchF1, batches: list[dict[str, Any]]) -> None:
    for batch in batches:
        metric.add_batch(**batch)
    metric.compute()


def own_costs(work: Work, repeats: int) -> None:
    metric, inputs = ExactMatchF1(), work.inputs()
    batches = [
        {side: rows[start : start + 32] for side, rows in inputs.items()}
        for start in range(0, len(work.predictions), 32)
    ]
    variants = {
        "once": partial(metric.compute, **inputs),
        "batches": partial(in_batches, metric, batches),
        "robust": partial(metric.compute, **inputs, preset="robust"),
    }
    seconds = medians(variants, repeats)
    report(
        f"`add_batch` by 32 / one `compute`: {work.name}", seconds["batches"] / seconds["once"], 2
    )
    report(f"`robust` / `squad`: {work.name}", seconds["robust"] / seconds["once"], 4)


def other_scripts(folder: Path, repeats: int) -> None:
    for language in ("ar", "hi", "th", "zh"):
        gold = squad_references(folder / f"xquad/xquad.{language}.json")
        answers = [row["answers"]["text"][0] for row in gold]
        # XQuAD comes without predictions, so every other one is the answer run on into the last.
        predictions = [f"{a} {answers[i - 1]}" if i % 2 else a for i, a in enumerate(answers)]
        squad = partial(ExactMatchF1().compute, predictions=predictions, references=answers)
        robust = partial(squad, preset="robust", language=language)
        seconds = medians({"squad": squad, "robust": robust}, repeats)
        report(f"`robust` / `squad`: XQuAD {language}", seconds["robust"] / seconds["squad"], 4)


def one_pair(repeats: int) -> None:
    for prediction, reference in (("Alexander Bell", "Alexander Graham Bell"), ("Oslo", "Paris")):
        rules = {"ours": f1_score, "plain": plain_rule.f1}
        calls = {name: partial(rule, prediction, [reference]) for name, rule in rules.items()}
        seconds = medians(calls, repeats)
        what = f"`f1_score` / the plain rule: {prediction}, {reference}"
        report(what, seconds["ours"] / seconds["plain"], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--evaluate-squad", metavar="PATH", help="evaluate's metrics/squad folder")
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "In .* rows the reference")
    stock = evaluate.load(arguments.evaluate_squad) if arguments.evaluate_squad else None
    works = load(arguments.data)

    peers = list(contenders(works[-1], stock))[1:]
    print(f"Python {platform.python_version()}, {platform.machine()}\n")
    print("| Work | Ours, µs a row | " + " | ".join(f"Times faster than {p}" for p in peers) + " |")
    print("|---" * (2 + len(peers)) + "|")
    for work in works:
        race(work, stock, arguments.repeats)
    print("\n| Ratio of times | Measured | Limit |\n|---|---|---|")
    for work in works[:3]:
        own_costs(work, arguments.repeats)
    other_scripts(arguments.data, arguments.repeats)
    one_pair(arguments.repeats)


if __name__ == "__main__":
    main()
