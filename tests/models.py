"""Real models and a small question set, for the Trainer tests and their worker processes."""

import transformers
from datasets import Dataset

PASSAGE = "Fridtjof Nansen was born in Oslo in 1861. He crossed Greenland on skis."
ROWS = [
    ("Where was Nansen born?", ["Oslo"]),
    ("When was Nansen born?", ["the year 1861", "1861 AD"]),
    ("Who crossed Greenland?", ["Fridtjof Nansen", "Nansen"]),
    ("Which very large and icy island did the young explorer cross?", ["Greenland"]),
    ("What is the capital of Japan?", ["Tokyo"]),
]
PROMPTS = [f"{PASSAGE}\nQuestion: {question}\nAnswer:" for question, _ in ROWS]
ANSWERS = [answers for _, answers in ROWS]


def t5():
    name = "google/flan-t5-small"
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    return model, transformers.AutoTokenizer.from_pretrained(name)


def t5_rows(tokenizer, labels=tuple(answers[0] for answers in ANSWERS)):
    return Dataset.from_dict(dict(tokenizer(PROMPTS, text_target=list(labels))))


def generate_alone(model, tokenizer, new_tokens=12):
    """Each prompt's answer, with no batching, padding or Trainer."""
    answers = []
    for prompt in PROMPTS:
        encoded = tokenizer(prompt, return_tensors="pt")
        ids = model.eval().generate(**encoded, max_new_tokens=new_tokens)[0]
        start = 0 if model.config.is_encoder_decoder else encoded["input_ids"].shape[1]
        answers.append(tokenizer.decode(ids[start:], skip_special_tokens=True))
    return answers


def generating_trainer(model, tokenizer, rows, compute_metrics, folder, **arguments):
    defaults = {"predict_with_generate": True, "per_device_eval_batch_size": 2, "use_cpu": True}
    return transformers.Seq2SeqTrainer(
        model=model,
        args=transformers.Seq2SeqTrainingArguments(
            str(folder), report_to="none", disable_tqdm=True, **defaults | arguments
        ),
        train_dataset=rows,
        eval_dataset=rows,
        data_collator=transformers.DataCollatorForSeq2Seq(tokenizer),
        processing_class=tokenizer,
        compute_metrics=compute_metrics,
    )


def scores(logged):
    return {key: logged[f"eval_{key}"] for key in ("exact_match", "f1")}
