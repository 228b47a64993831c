"""Every preset against the outputs of its original scorer."""

import json

import pytest
from support import VECTORS, odd_references, vectors

from exact_match_f1 import exact_match_score, f1_score
from exact_match_f1.presets import PRESETS

CORPORA = json.loads((VECTORS / "squad_v2_corpus.json").read_text())
pytestmark = odd_references


@pytest.mark.parametrize("preset", sorted(set(PRESETS) - {"robust"}))
def test_every_line_matches(metric, preset):
    lines = vectors(preset)
    assert len(lines) > 100
    for line in lines:
        options = {"preset": preset, "language": line.get("language"), **line.get("options", {})}
        expected = {"exact_match": line["exact_match"], "f1": line.get("f1_extension", line["f1"])}
        row = line["prediction"], line["references"]
        assert exact_match_score(*row, **options) == expected["exact_match"], line
        assert f1_score(*row, **options) == expected["f1"], line

        expected |= {name: line[name] for name in ("precision", "recall") if name in line}
        result = metric.compute(
            predictions=[row[0]], references=[row[1]], metrics=list(expected), scale=1, **options
        )
        assert {name: result[name] for name in expected} == expected, line


@pytest.mark.parametrize("batch_size", [None, 3])
@pytest.mark.parametrize("case", CORPORA, ids=lambda case: case["name"])
def test_squad_v2_gives_the_official_keys_in_their_order(metric, case, batch_size):
    rows = {side: case[side] for side in ("predictions", "references")}
    if batch_size:
        for start in range(0, len(case["references"]), batch_size):
            metric.add_batch(**{side: rows[side][start : start + batch_size] for side in rows})
        rows = {}
    result = metric.compute(
        **rows, preset="squad_v2", no_answer_threshold=case["no_answer_threshold"]
    )
    expected = case.get("expected_float64", case["expected"])
    assert list(result.items()) == [*expected.items(), ("exact_match", expected["exact"])]
