"""How well each measure agrees with people's verdicts on long answers, as Cohen's kappa."""

import argparse
import warnings
from pathlib import Path

import numpy as np

from exact_match_f1 import ExactMatchF1

from .real_data import evouna

RULES = {
    "exact_match": "`exact_match`",
    "f1": "`f1` >= 0.5",
    "precision": "`precision` >= 0.5",
    "contains": "`contains`",
    "recall": "`recall` >= 0.5",
}


def kappa(first: list[bool], second: list[bool]) -> float:
    observed = np.mean(np.equal(first, second))
    p, q = np.mean(first), np.mean(second)
    chance = p * q + (1 - p) * (1 - q)
    return float((observed - chance) / (1 - chance))


def agreement(folder: Path, preset: str) -> dict[str, float]:
    predictions, references, verdicts = evouna(folder)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "In .* rows the references have text")
        result = ExactMatchF1(preset, metrics=list(RULES), scale=1, per_example=True).compute(
            predictions=predictions, references=references
        )
    rows = result["per_example"]
    return {measure: kappa([row[measure] >= 0.5 for row in rows], verdicts) for measure in RULES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    folder = parser.parse_args().data
    squad, robust = agreement(folder, "squad"), agreement(folder, "robust")
    print("| Counted as right when | `squad` | `robust` |\n|---|---|---|")
    for measure, rule in RULES.items():
        print(f"| {rule} | {squad[measure]:.3f} | {robust[measure]:.3f} |")


if __name__ == "__main__":
    main()
