"""Each way of loading, in a fresh process with an empty modules cache."""

import ast
import json
import re
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import ROOT, copy_repository, python

SIBLINGS = {path.stem for path in ROOT.glob("*.py")} - {"exact_match_f1", "__init__", "app"}
# An editable install of this checkout must not stand in for the copy under test.
ISOLATE = f"import sys; sys.path[:] = [p for p in sys.path if p != {str(ROOT)!r}]\n"
SCORE = """
import json
print(json.dumps(metric.compute(predictions=["U.S.", "x"], references=["u s", "y"])))
"""
EXPECTED = {"exact_match": 0.5, "f1": 0.5}


@pytest.fixture
def clone(tmp_path):
    return copy_repository(tmp_path / "clones/exact_match_f1")


@pytest.fixture
def fresh(tmp_path):
    # Port 9 has no listener: a failed local load must not go on to the real Hub.
    def run(code, cwd=tmp_path, HF_ENDPOINT="http://127.0.0.1:9", **rest):
        home = tmp_path / "home"
        return python("-c", ISOLATE + code, cwd=cwd, HF_HOME=home, HF_ENDPOINT=HF_ENDPOINT, **rest)

    return run


def loading(name):
    return f"import evaluate\nmetric = evaluate.load({name!r}, 'triviaqa', scale=1)" + SCORE


def test_by_bare_name_beside_a_clone(clone, fresh):
    assert json.loads(fresh(loading("exact_match_f1"), cwd=clone.parent).stdout) == EXPECTED


def test_by_path_inside_a_clone(clone, fresh):
    assert json.loads(fresh(loading("./exact_match_f1.py"), cwd=clone).stdout) == EXPECTED


class Hub(SimpleHTTPRequestHandler):
    def send_head(self):
        name = self.path.removeprefix("/spaces/OWNER/exact_match_f1/resolve/main")
        self.path = name if name != self.path else "/absent"
        return super().send_head()

    def log_message(self, *arguments):
        pass


def test_from_a_hub(clone, fresh):
    absent = "import importlib.util; assert not importlib.util.find_spec('exact_match_f1')\n"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, directory=clone)) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        try:
            endpoint = f"http://127.0.0.1:{hub.server_port}"
            done = fresh(absent + loading("OWNER/exact_match_f1"), HF_ENDPOINT=endpoint)
        finally:
            hub.shutdown()
    assert json.loads(done.stdout) == EXPECTED


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed(clone, fresh, tmp_path, source):
    pip = partial(python, "-m", "pip", cwd=tmp_path)
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    if source == "wheel":
        pip("wheel", *offline, clone)
        (requirement,) = tmp_path.glob("*.whl")
        names = zipfile.ZipFile(requirement).namelist()
        assert not [name for name in names if re.search("/app.py|tests|benchmarks|examples", name)]
    else:
        git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "copy"]):
            subprocess.run([*git, *command], check=True, capture_output=True)
        requirement = f"git+{clone.as_uri()}"
    site = tmp_path / "site"
    pip("install", *offline, "--target", site, requirement)

    code = f"""
import pickle, exact_match_f1
from exact_match_f1 import ExactMatchF1, exact_match_score, f1_score, normalize_answer
assert exact_match_f1.__file__.startswith({str(site)!r})
metric = pickle.loads(pickle.dumps(ExactMatchF1("triviaqa", scale=1)))"""
    assert json.loads(fresh(code + SCORE, PYTHONPATH=site).stdout) == EXPECTED
    (tmp_path / "rows.csv").write_text("prediction,answer\nx,x\ny,z\n")
    done = python(
        site / "bin/exact-match-f1", "rows.csv", "--scale=1", cwd=tmp_path, PYTHONPATH=site
    )
    assert json.loads(done.stdout) == EXPECTED


def test_a_forgotten_sibling_breaks_loading(clone, fresh):
    script = clone / "exact_match_f1.py"
    script.write_text(re.sub(r"from \.spans import .*\n", "", script.read_text()))
    done = fresh(loading(str(script)), check=False)
    assert re.search(r"No module named .*\.spans", done.stderr)


def test_the_script_names_every_sibling():
    from evaluate.loading import get_imports

    imports = get_imports(str(ROOT / "exact_match_f1.py"))
    assert {name for kind, name, *_ in imports if kind == "internal"} == SIBLINGS
    assert not SIBLINGS & sys.stdlib_module_names


@pytest.mark.parametrize("name", sorted(SIBLINGS))
def test_siblings_keep_to_the_loaders_rules(name):
    tree = ast.parse((ROOT / f"{name}.py").read_text(encoding="utf-8"))
    allowed = sys.stdlib_module_names | {"numpy"} | ({"scipy"} if name == "spans" else set())
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            assert {alias.name.split(".")[0] for alias in node.names} <= allowed
        elif isinstance(node, ast.ImportFrom):
            assert node.module.split(".")[0] in (SIBLINGS if node.level else allowed)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            # The loader's cache hash would miss an edit after it.
            assert "#" not in node.value


def test_the_metric_adds_no_heavy_import(fresh, clone):
    code = """
import evaluate
before = set(sys.modules)
import exact_match_f1
added = {name.split(".")[0] for name in set(sys.modules) - before}
print(sorted(added & {"torch", "transformers", "scipy", "gradio"}))"""
    # With these blocked, evaluate cannot import them first and hide an import of ours.
    blocked = "sys.modules.update(torch=None, transformers=None, scipy=None)\n"
    assert fresh(blocked + code, cwd=clone).stdout == "[]\n"
