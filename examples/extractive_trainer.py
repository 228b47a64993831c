"""Evaluate a span-picking model with Trainer. Needs the `trainer` extra."""

import tempfile

from datasets import Dataset
from transformers import (
    AutoModelForQuestionAnswering,
    AutoTokenizer,
    PreTrainedTokenizerBase,
    Trainer,
    TrainingArguments,
)

from exact_match_f1 import ExactMatchF1

MODEL = "distilbert/distilbert-base-cased-distilled-squad"


def make_features(examples: Dataset, tokenizer: PreTrainedTokenizerBase, width: int) -> Dataset:
    """Cut each passage into overlapping windows of `width` tokens."""
    encoded = tokenizer(
        list(examples["question"]),
        list(examples["context"]),
        truncation="only_second",
        max_length=width,
        stride=width // 3,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    features = {name: encoded[name] for name in ("input_ids", "attention_mask")}
    features["example_id"] = [examples[row]["id"] for row in encoded["overflow_to_sample_mapping"]]
    features["offset_mapping"] = [
        [pair if part == 1 else None for pair, part in zip(pairs, parts, strict=True)]
        for pairs, parts in ((e.offsets, e.sequence_ids) for e in encoded.encodings)
    ]
    # Trainer calls compute_metrics only if the rows have labels. EM and F1 come from the
    # answers' text, so placeholders will do; only eval_loss needs the real positions.
    features["start_positions"] = features["end_positions"] = [0] * len(encoded["input_ids"])
    return Dataset.from_dict(features)


def main() -> None:
    passage = "Fridtjof Nansen was born in Oslo in 1861. He crossed Greenland on skis."
    examples = Dataset.from_dict(
        {
            "id": ["place", "year"],
            "question": ["Where was Nansen born?", "When was Nansen born?"],
            "context": [passage, passage],
            "answers": [{"text": ["Oslo"]}, {"text": ["1861", "in 1861"]}],
        }
    )
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    features = make_features(examples, tokenizer, width=384)
    with tempfile.TemporaryDirectory() as output_dir:
        trainer = Trainer(
            model=AutoModelForQuestionAnswering.from_pretrained(MODEL),
            args=TrainingArguments(output_dir, report_to="none"),
            eval_dataset=features,
            processing_class=tokenizer,
            compute_metrics=ExactMatchF1().for_extractive_trainer(examples, features),
        )
        scores = trainer.evaluate()
    print({key: scores[key] for key in ("eval_exact_match", "eval_f1")})


if __name__ == "__main__":
    main()
