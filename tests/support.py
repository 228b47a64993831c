"""What several test files share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from exact_match_f1.presets import PRESETS

ROOT = Path(__file__).resolve().parent.parent
VECTORS = ROOT / "tests/vectors"

# For tests whose made-up rows trip the warnings about references.
odd_references = pytest.mark.filterwarnings("ignore:In .* rows the reference")

EVERY_PRESET = [
    {"preset": name, "language": language}
    for name, preset in PRESETS.items()
    for language in [code for code in ("en", "fr", "ar", "zh", "ja") if code in preset.languages]
    or [None]
]


def label(options):
    return "-".join(str(value) for value in options.values() if value is not None)


def vectors(name):
    return list(map(json.loads, (VECTORS / f"{name}.jsonl").read_text().splitlines()))


PIECES = [
    *"a an the A The AN cat cat dog Bell bell yes no les l' 1,000 2.50 -4 three C++ U.S.".split(),
    *"İ Σ ß é e\u0301 – ’ 。 北京 市 ال ก่ ½ ſ ı - . _ ( $".split(),
    *(" ", " ", "\n", "\t", "\xa0", "\x1c", "\u200b", "\ud83d", "\ude00"),
]


def random_text(rng, pieces=PIECES):
    return "".join(rng.choice(pieces) + rng.choice(("", " ", " ")) for _ in range(rng.randrange(5)))


def random_rows(rng, count, pieces=PIECES):
    predictions = [random_text(rng, pieces) for _ in range(count)]
    references = [
        [
            rng.choice(("", text, text.upper())) + rng.choice(("", random_text(rng, pieces)))
            for _ in range(rng.randint(1, 3))
        ]
        for text in predictions
    ]
    return predictions, references


def copy_repository(target):
    """The source files, as a clone or the Hub would have them."""
    shutil.copytree(ROOT, target, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    return target


def python(*arguments, cwd=ROOT, check=True, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert not check or done.returncode == 0, done.stderr[-4000:]
    return done
