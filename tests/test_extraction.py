import re

import pytest

from exact_match_f1 import f1_score, normalize_answer
from exact_match_f1.options import MEASURES

MISS = object()


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("after_reasoning", "<think>Bergen</think>x</think>\n Oslo", "Oslo"),
        ("after_reasoning", "Bergen?</think>Oslo", "Oslo"),
        ("after_reasoning", " Oslo", MISS),
        ("answer_tag", "<answer>Bergen</answer> <answer>\nOslo\n</answer> <answer>x", "Oslo"),
        ("answer_tag", "in <answer> tags: <answer>Oslo</answer> x</answer>", "Oslo"),
        ("answer_tag", "</answer><answer>Oslo", MISS),
        ("boxed", r"\boxed{1} } \boxed{\frac{1}{2}} {x} \boxed{3", r"\frac{1}{2}"),
        ("boxed", r"\boxed{ \boxed{\left\{ x \right.}", r"\left\{ x \right."),
        ("boxed", r"\boxed{\boxed{7}}", "7"),
        ("boxed", r"\boxed{{1}", MISS),
        ("answer_phrase", "Answer: Bergen\nNo, THE ANSWER IS Oslo.\nBye", "Oslo."),
        ("answer_phrase", "**Final Answer:**\r\n\r\n**Oslo**\r\nBye", "Oslo"),
        ("answer_phrase", "**Answer**: Oslo", "Oslo"),
        ("answer_phrase", "__Answer:__\nOslo", "Oslo"),
        ("answer_phrase", "**The answer is: -4**", "-4"),
        ("answer_phrase", "The final answer is 2**3", "2**3"),
        ("answer_phrase", "The answer isn't known", MISS),
        ("answer_phrase", "Answer:\n ", MISS),
        ("first_line", "\n \n Oslo \nQuestion: x", "Oslo"),
        ("first_line", " ", MISS),
        ("auto", r"<think>\boxed{1}</think> Answer: 2 \boxed{3} <answer>4</answer>", "4"),
        ("auto", r"<think><answer>1</answer></think> \boxed{3} Answer: 2", "3"),
        ("auto", r"<think>\boxed{1}</think> Oslo", "Oslo"),
        ("auto", "Oslo", MISS),
        (re.compile(r"#### (\d+)"), "1 #### 42", "42"),
        (re.compile(r"\d+"), "in 1845 or 1846", "1845"),
        (re.compile(r"\d+"), "never", MISS),
        (lambda text: text[::-1], "olsO", "Oslo"),
        (lambda text: None, "Oslo", MISS),
        (["answer_tag", "boxed", "first_line"], "<answer>Oslo\nNorway</answer>", "Oslo"),
    ],
)
def test_steps(metric, step, text, expected):
    result = metric.compute(predictions=[text], references=["x"], extract=step, per_example=True)
    assert result["per_example"][0]["prediction"] == (text if expected is MISS else expected)
    assert result["extraction_misses"] == (expected is MISS)


def test_references_are_left_alone():
    assert f1_score("Oslo\nNorway", "Oslo\nNorway", extract="first_line") == pytest.approx(2 / 3)
    assert normalize_answer(r"\boxed{Oslo}", extract="auto") == "oslo"


def test_each_span_is_searched():
    assert f1_score([r"\boxed{1}", "2"], [["2", "1"]], preset="drop", extract="boxed") == 1


@pytest.mark.parametrize("preset", ["robust", "squad_v2"])
@pytest.mark.parametrize("text", ["<think>Oslo", "<think>x</think> Oslo <think>", "<think>"])
def test_unfinished_reasoning_scores_nothing(metric, preset, text):
    result = metric.compute(
        predictions=[text] * 3,
        references=["Oslo", [], text],
        preset=preset,
        extract="auto",
        metrics=MEASURES,
        abstentions=["think"],
    )
    assert [result[measure] for measure in MEASURES] == [0] * 5
    assert result["extraction_misses"] == 3


def test_a_callable_must_return_text(metric):
    with pytest.raises(ValueError, match=r"row 1: the extract callable returned \['y'\]"):
        metric.compute(
            predictions=["", "y"], references=["x", "y"], extract=lambda text: text.split() or None
        )
