"""`compute_metrics` for generating models: from token ids to answers."""

import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from .inputs import Column, read_predictions, read_references
from .options import refuse, resolve
from .rows import Rows
from .trainer import Evaluation, TrainerMetrics

IGNORED_ID = -100  # Trainer's padding.


class GenerativeMetrics(TrainerMetrics):
    """Decodes generated ids, and the labels too unless the references were given."""

    def __init__(self, tokenizer: Any, references: Any, options: dict[str, Any], seed: int) -> None:
        if not hasattr(tokenizer, "batch_decode"):
            raise TypeError(f"Got {type(tokenizer).__name__} as the tokenizer. Pass the model's.")
        super().__init__(options, references, seed)
        if resolve(options).options["no_answer_threshold"] != 1.0:
            refuse(options, ["no_answer_threshold"], "generated text has no no_answer_probability")
        self._tokenizer = tokenizer

    def _check_evaluation(self, evaluation: Evaluation) -> None:
        super()._check_evaluation(evaluation)
        arguments = evaluation.trainer.args
        config = getattr(evaluation.trainer.model, "config", None)
        decoder_only = not getattr(config, "is_encoder_decoder", True)
        if not getattr(arguments, "predict_with_generate", False):
            warnings.warn(
                "Trainer is not generating. If these ids are the argmax of teacher-forced logits, "
                "the scores are inflated. Use Seq2SeqTrainer with predict_with_generate=True.",
                stacklevel=3,
            )
        elif decoder_only and "inputs" not in arguments.include_for_metrics:
            warnings.warn(
                "A decoder-only model's output starts with its prompt, which is being scored too. "
                'To have it removed, set include_for_metrics=["inputs"].',
                stacklevel=3,
            )

    def _read_batch(self, predictions: Any, labels: Any, inputs: Any, start: int) -> list[Any]:
        generated = _id_rows(predictions)
        label_rows = [] if labels is None else _id_rows(labels)
        if len(label_rows) != len(generated) and (label_rows or self._references is None):
            raise ValueError(
                f"Got {len(generated)} generated sequences and {len(label_rows)} labels. Generate "
                "one sequence per row, and give labels or for_trainer(references=...)."
            )
        prompts = []
        if inputs is not None:
            generated, prompts = _without_prompts(generated, _id_rows(inputs))
        answers = self._decode(generated)
        if self._references is not None:
            return answers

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
    """The rows of an array or tensor, of a list of them, or of a model's tuple of outputs.

    Trainer's padding is left out, since tokenizers cannot decode it.
    """
    if isinstance(batches, Mapping):
        return _id_rows(batches["input_ids"])
    if isinstance(batches, tuple):
        return _id_rows(batches[0])
    if isinstance(batches, list):
        if not batches or isinstance(batches[0], Integral):
            return [[token for token in batches if token != IGNORED_ID]]
        return [row for batch in batches for row in _id_rows(batch)]
    if "int" not in str(getattr(batches, "dtype", "")) or batches.ndim > 2:
        raise ValueError(
            "Expected generated token ids, but got float logits or other values. Use "
            "Seq2SeqTrainer with predict_with_generate=True or, for start and end logits, "
            "for_extractive_trainer. Taking the argmax of logits would inflate the scores."
        )
    return _id_rows(batches.tolist())


def _without_prompts(
    generated: list[list[int]], prompts: list[list[int]]
) -> tuple[list[list[int]], list[list[int]]]:
    """Cut the prompts that a decoder-only model repeats. Also returns them, if it does."""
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
