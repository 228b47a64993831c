"""The examples in the README, the docs and the docstrings give what they say."""

import doctest
import re
import shlex

import pytest
from support import ROOT, copy_repository, python

import exact_match_f1
from exact_match_f1 import exact_match_score, f1_score
from exact_match_f1.frontends.command import main
from exact_match_f1.frontends.sheets import NAMES
from exact_match_f1.options import OPTIONS
from exact_match_f1.presets import PRESETS

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", TEXTS[page], re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")])
def test_python_examples(page, tmp_path):
    session = "\n".join(blocks(page, "pycon"))
    for package in {"transformers", "accelerate"} & set(session.split()):
        pytest.importorskip(package, reason="needs the trainer extra")
    (tmp_path / "session.txt").write_text(session, encoding="utf-8")
    copy_repository(tmp_path / "exact_match_f1")
    done = python(
        *("-m", "doctest", "-o", "ELLIPSIS", "-o", "NORMALIZE_WHITESPACE", "session.txt"),
        cwd=tmp_path,
        check=False,
        HF_MODULES_CACHE=tmp_path / "modules",
        PYTHONUTF8=1,
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("name", exact_match_f1.__all__)
def test_docstrings(name):
    (found, *_) = doctest.DocTestFinder().find(
        getattr(exact_match_f1, name), globs=vars(exact_match_f1)
    )
    failed, attempted = doctest.DocTestRunner().run(found)
    assert attempted and not failed


def test_the_command_example(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    (block,) = blocks("files.md", "console")
    command, expected = block.split("\n", 1)
    main(shlex.split(command)[2:])
    assert capsys.readouterr().out == expected


def test_the_table_of_defects():
    row = r"^\| `(\w+)` (\w*) ?\| `(.+?)` \| `(.+?)` \| (\d) \| ([\d.]+) \|"
    rows = re.findall(row, TEXTS["presets.md"], re.MULTILINE)
    assert {preset for preset, *_ in rows} == set(PRESETS) - {"robust"}
    for preset, language, *pair, exact_match, f1 in rows:
        options = {"preset": preset, "language": language or None}
        assert exact_match_score(*pair, **options) == float(exact_match), pair
        assert round(f1_score(*pair, **options), 2) == float(f1), pair


def test_the_table_of_robust_steps():
    row = r"\| `([^`]+)` / `([^`]+)` \| `([^`]+)` / `([^`]+)` \|$"
    rows = re.findall(row, TEXTS["generated-answers.md"], re.MULTILINE)
    assert len(rows) == 10
    for row in rows:
        assert [exact_match_score(*row[i : i + 2], preset="robust") for i in (0, 2)] == [1, 0], row


def test_lists_of_names_are_current():
    assert all(f"`{option}`" in TEXTS["reference.md"] for option in OPTIONS)
    assert all(", ".join(PRESETS[p].languages) in TEXTS["presets.md"] for p in ("mlqa", "mkqa"))
    assert all(f"| {', '.join(names)} |" in TEXTS["files.md"] for names in NAMES.values())


def test_links_lead_somewhere():
    for page, path in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", TEXTS[page]):
            linked = path.parent / target if target else path
            assert linked.is_file(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", TEXTS[linked.name].lower(), re.MULTILINE)
                assert anchor in [h.replace(".", "").replace(" ", "-") for h in headings], page
