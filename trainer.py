"""`compute_metrics` for Trainer: what both kinds share, and the kind for generated token ids.

Arrays and tensors are read through their own methods, so that neither torch nor transformers is
imported.
"""

import warnings
from collections.abc import Mapping
from typing import Any

from .inputs import Column, read_groups, read_predictions, read_references
from .options import check_options, refuse, resolve
from .results import check_groups, run, summarize
from .rows import Rows, check_rules, unique_keys

IGNORED_ID = -100  # Trainer's padding.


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
        done = run(self._rows(pending), resolve(self._options))
        done.warn(stacklevel=2)
        return summarize(done, self._groups, self._seed)

    def _read_batch(self, predictions: Any, labels: Any, inputs: Any, start: int) -> list[Any]:
        """One item for each row of a batch whose first row has the number `start`."""
        raise NotImplementedError

    def _rows(self, items: list[Any]) -> Rows:
        raise NotImplementedError


class GenerationMetrics(TrainerMetrics):
    """Decodes generated ids, and the labels too unless the references were given."""

    def __init__(self, tokenizer: Any, references: Any, options: dict[str, Any], seed: int) -> None:
        if not hasattr(tokenizer, "batch_decode"):
            raise TypeError(f"Got {type(tokenizer).__name__} as the tokenizer. Pass the model's.")
        super().__init__(options, references, seed)
        if resolve(options).options["no_answer_threshold"] != 1.0:
            refuse(options, ["no_answer_threshold"], "generated text has no no_answer_probability")
        self._tokenizer = tokenizer

    def _read_batch(self, predictions: Any, labels: Any, inputs: Any, start: int) -> list[Any]:
        generated = list(map(_unpadded, _id_rows(predictions)))
        label_rows = [] if labels is None else _id_rows(labels)
        prompts = []
        if inputs is not None:
            generated, prompts = _without_prompts(generated, inputs)
        elif any(row[0] == IGNORED_ID != max(row) for row in label_rows if row):
            warnings.warn(
                "The labels start with -100, as a decoder-only model's do, and such a model's "
                "output starts with its prompt. To have the prompt removed, set "
                'include_for_metrics=["inputs"] and predict_with_generate=True.',
                stacklevel=3,
            )
        answers = self._decode(generated)
        if self._references is not None:
            return answers

        label_rows = list(map(_unpadded, label_rows))
        if len(label_rows) != len(answers):
            raise ValueError(
                f"Got {len(answers)} generated sequences and {len(label_rows)} labels. Generate "
                "one sequence per row, and give labels or for_trainer(references=...)."
            )
        golds = self._decode(label_rows)
        if prompts and all(map(str.endswith, self._decode(prompts), golds)) and any(golds):
            warnings.warn(
                "Every prompt ends with its own labels, so they are not answers that the model had "
                "to produce. Evaluate on bare prompts, and pass for_trainer(references=...).",
                stacklevel=3,
            )
        return list(zip(answers, golds, map(self._has_unknown, label_rows), strict=True))

    def _rows(self, items: list[Any]) -> Rows:
        if self._references is not None:
            golds = self._references.values
            if len(items) != len(golds):
                raise ValueError(
                    f"for_trainer was given {len(golds)} references, but the evaluation has "
                    f"{len(items)} rows. Pass one per row of the evaluation set, in its order."
                )
            return Rows(read_predictions(items), Column("references", golds))

        unanswerable = resolve(self._options).preset.unanswerable
        lost = sum(unknown or not (gold or unanswerable) for _, gold, unknown in items)
        if lost:
            warnings.warn(
                f"{lost} of {len(items)} labels decode to nothing or lose characters that the "
                "tokenizer does not know, which can make a false match. Pass the original answers "
                "as for_trainer(references=...).",
                stacklevel=3,
            )
        golds = [[] if unanswerable and not gold else [gold] for _, gold, _ in items]
        return Rows(read_predictions([answer for answer, *_ in items]), read_references(golds))

    def _decode(self, rows: list[list[int]]) -> list[str]:
        texts = self._tokenizer.batch_decode(rows, skip_special_tokens=True) if rows else []
        return [text.strip() for text in texts]

    def _has_unknown(self, ids: list[int]) -> bool:
        unknown, *others = (
            getattr(self._tokenizer, f"{name}_token_id", None) for name in ("unk", "eos", "pad")
        )
        return unknown not in others and unknown in ids  # GPT-2 uses one id for all three.


def _id_rows(batches: Any) -> list[list[int]]:
    """The rows of an array or tensor, of a list of them, or of a model's tuple of outputs."""
    if isinstance(batches, Mapping):
        return _id_rows(batches["input_ids"])
    if isinstance(batches, tuple):
        return _id_rows(batches[0])
    if isinstance(batches, list):
        if not batches or isinstance(batches[0], int):
            return [batches]
        return [row for batch in batches for row in _id_rows(batch)]
    if "int" not in str(getattr(batches, "dtype", "")) or batches.ndim > 2:
        raise ValueError(
            "Expected generated token ids, but got float logits or other values. Use "
            "Seq2SeqTrainer with predict_with_generate=True or, for start and end logits, "
            "for_extractive_trainer. Taking the argmax of logits would inflate the scores."
        )
    return batches.tolist() if batches.ndim == 2 else [batches.tolist()]


def _unpadded(ids: list[int]) -> list[int]:
    return [token for token in ids if token != IGNORED_ID]


def _without_prompts(
    generated: list[list[int]], inputs: Any
) -> tuple[list[list[int]], list[list[int]]]:
    """Cut the prompts that a decoder-only model repeats. Also returns them, if it does."""
    prompts = list(map(_unpadded, _id_rows(inputs)))
    if len(prompts) == len(generated) and all(map(_starts_with, generated, prompts)):
        return [row[len(prompt) :] for row, prompt in zip(generated, prompts, strict=True)], prompts
    if prompts and any(_starts_with(row, prompts[0]) for row in generated):
        raise ValueError(
            f"The {len(prompts)} inputs do not line up with the {len(generated)} generated "
            "sequences, so the prompts cannot be removed. On several processes, Trainer gathers "
            "the inputs only with batch_eval_metrics=False."
        )
    return generated, []


def _starts_with(ids: list[int], prompt: list[int]) -> bool:
    return ids[: len(prompt)] == prompt
