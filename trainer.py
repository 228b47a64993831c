"""What the two kinds of `compute_metrics` share.

Trainer's objects are read through their own attributes, so neither torch nor transformers is
imported.
"""

import inspect
import warnings
from collections.abc import Sized
from typing import Any, NamedTuple

from .inputs import Column, read_groups, read_references
from .options import check_options, refuse, resolve
from .results import check_groups, run, summarize
from .rows import Rows, check_rules, unique_keys


class Evaluation(NamedTuple):
    """The run of `Trainer.evaluation_loop` that is calling us."""

    trainer: Any
    dataset: Any


def current_evaluation() -> Evaluation | None:
    """Trainer does not tell `compute_metrics` how many rows are real, or in what order they come.

    Guessing from their contents can be silently wrong, so this reads the calling method's
    arguments. Outside Trainer it gives None.
    """
    frame = inspect.currentframe()
    while frame:
        if frame.f_code.co_name == "evaluation_loop" and "dataloader" in frame.f_locals:
            dataset = getattr(frame.f_locals["dataloader"], "dataset", None)
            return Evaluation(frame.f_locals["self"], dataset)
        frame = frame.f_back
    return None


def _without_repeats(items: list[Any], evaluation: Evaluation) -> list[Any]:
    """Several processes fill their last batch with repeated rows, which Seq2SeqTrainer keeps."""
    if evaluation.trainer.args.world_size == 1:
        return items
    if isinstance(evaluation.dataset, Sized):
        return items[: len(evaluation.dataset)]
    warnings.warn(
        "The evaluation set has no length, so the rows that Trainer repeats to even out the "
        "processes are scored twice. Use a data set that has a length.",
        stacklevel=3,
    )
    return items


def _check_order(arguments: Any) -> None:
    grouped = getattr(arguments, "train_sampling_strategy", None) == "group_by_length"
    if grouped or getattr(arguments, "group_by_length", False):
        raise ValueError(
            "With group_by_length, Trainer shuffles the evaluation set, so its rows no longer "
            "line up with the references, features or groups. Turn it off."
        )


class TrainerMetrics:
    """Collects one evaluation's batches, then scores them.

    Trainer hands every process the rows of all of them, so the scoring is always local.
    """

    def __init__(self, options: dict[str, Any], references: Any, seed: int) -> None:
        refuse(options, ("per_example", "signature"), "Trainer can log and save only numbers")
        groups = options.pop("groups", None)
        # The options are kept in place of the settings, which cannot be pickled.
        self._options, self._seed = check_options(options), seed
        self._groups = None if groups is None else read_groups(groups)
        self._references = None if references is None else read_references(references)
        self._pending: list[Any] = []
        preset = resolve(options).preset
        if self._references is not None:
            unique_keys(self._references)
            check_rules(Column("predictions"), self._references, preset)
            if self._groups is not None:
                check_groups(self._groups, len(self._references.values))

    def __call__(self, eval_prediction: Any, compute_result: bool = True) -> dict[str, float]:
        # Taken first, so that after a failure no stale rows join the next evaluation.
        pending, self._pending = self._pending, []
        if hasattr(eval_prediction, "predictions"):
            predictions, labels = eval_prediction.predictions, eval_prediction.label_ids
        else:
            predictions, labels = eval_prediction[:2]
        inputs = getattr(eval_prediction, "inputs", None)
        pending += self._read_batch(predictions, labels, inputs, len(pending))
        if not compute_result:
            self._pending = pending
            return {}
        if evaluation := current_evaluation():
            self._check_evaluation(evaluation)
            pending = _without_repeats(pending, evaluation)
        done = run(self._rows(pending), resolve(self._options))
        done.warn(stacklevel=2)
        return summarize(done, self._groups, self._seed)

    def _check_evaluation(self, evaluation: Evaluation) -> None:
        if self._references is not None or self._groups is not None:
            _check_order(evaluation.trainer.args)

    def _read_batch(self, predictions: Any, labels: Any, inputs: Any, start: int) -> list[Any]:
        """One item for each row of a batch whose first row has the number `start`."""
        raise NotImplementedError

    def _rows(self, items: list[Any]) -> Rows:
        raise NotImplementedError
