"""The worker that test_processes.py starts under torchrun. Each rank saves what it computed."""

import json
import sys
import time
from pathlib import Path

import accelerate
import models

from exact_match_f1 import ExactMatchF1

# Ids, ties in probability and lone surrogates: what evaluate's own schema cannot carry.
PREDICTIONS = [
    {"id": key, "prediction_text": text, "no_answer_probability": probability}
    for key, (text, probability) in enumerate(
        [("x y", 0.1), ("z", 0.1), ("", 0.7), ("\ud83d\ude00", 0.2), ("w", 0.1)]
    )
]
REFERENCES = [
    {"id": key, "answers": answers}
    for key, answers in enumerate([["x"], [], [], ["\U0001f600"], ["w", "v"]])
]
GROUPS = list("aabab")
OPTIONS = {"preset": "squad_v2", "no_answer_threshold": 0.1, "per_example": True}
SPANS = {"predictions": [["x", "2"], "y"], "references": [[["2", "x"]], [["y", "z"]]]}


def main(folder):
    accelerator = accelerate.Accelerator(cpu=True)
    rank = accelerator.process_index
    layout = {"num_process": 2, "process_id": rank, "cache_dir": str(folder), "timeout": 60}
    metric = ExactMatchF1(**layout)
    results = {"splits": []}
    # An odd count, then each rank without rows, with no barrier and either rank running late.
    for turn, cut in enumerate([3, 3, 5, 0, 3, 3]):
        mine = slice(cut) if rank == 0 else slice(cut, None)
        if PREDICTIONS[mine]:
            metric.add_batch(predictions=PREDICTIONS[mine], references=REFERENCES[mine])
        time.sleep(0.3 * (turn - 4 == rank))
        results["splits"].append(metric.compute(groups=GROUPS[mine], **OPTIONS))

    # A new instance uses the same files as the last one.
    metric = ExactMatchF1(**layout)
    metric.add_batch(**{side: [rows[rank]] for side, rows in SPANS.items()})
    try:
        metric.compute()
    except ValueError as error:
        results["error"] = str(error)
    results["retry"] = metric.compute(preset="drop")

    model, tokenizer = models.t5()
    score = metric.for_trainer(tokenizer, references=models.ANSWERS)
    results["trainer"] = []
    for arguments in ({}, {"batch_eval_metrics": True, "include_for_metrics": ["inputs"]}):
        trainer = models.generating_trainer(
            model, tokenizer, models.t5_rows(tokenizer), score, folder, **arguments
        )
        results["trainer"] += [models.scores(trainer.evaluate()) for _ in range(2)]
        lone = trainer.eval_dataset.select([0])
        trainer.compute_metrics = metric.for_trainer(tokenizer)
        results["one row"] = models.scores(trainer.evaluate(lone))
    results["world"] = trainer.args.world_size
    (folder / f"{rank}.json").write_text(json.dumps(results))
    accelerator.end_training()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
