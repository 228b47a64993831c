"""Evaluate a generating model with Seq2SeqTrainer. Needs the `trainer` extra."""

import tempfile

from datasets import Dataset
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

from exact_match_f1 import ExactMatchF1

MODEL = "google/flan-t5-small"
PASSAGE = "Fridtjof Nansen was born in Oslo in 1861. He crossed Greenland on skis."
QUESTIONS = ["Where was Nansen born?", "When was Nansen born?", "Who crossed Greenland?"]
ANSWERS = [["Oslo", "in Oslo"], ["1861"], ["Fridtjof Nansen", "Nansen"]]

tokenizer = AutoTokenizer.from_pretrained(MODEL)
encoded = tokenizer(
    [f"{PASSAGE}\n\nQuestion: {question}" for question in QUESTIONS],
    text_target=[answers[0] for answers in ANSWERS],
)

with tempfile.TemporaryDirectory() as output_dir:
    trainer = Seq2SeqTrainer(
        model=AutoModelForSeq2SeqLM.from_pretrained(MODEL),
        args=Seq2SeqTrainingArguments(
            output_dir, predict_with_generate=True, generation_max_length=32, report_to="none"
        ),
        eval_dataset=Dataset.from_dict(dict(encoded)),
        data_collator=DataCollatorForSeq2Seq(tokenizer),
        processing_class=tokenizer,
        compute_metrics=ExactMatchF1().for_trainer(tokenizer, references=ANSWERS),
    )
    scores = trainer.evaluate()
print({key: scores[key] for key in ("eval_exact_match", "eval_f1")})
