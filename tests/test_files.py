"""The file formats, through the command."""

import csv
import datetime
import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from exact_match_f1.frontends.command import main
from exact_match_f1.frontends.readers import read_file
from exact_match_f1.frontends.sheets import FileError, Limits

TYPED = ["007", "1.10", "NA", "None", "null", "", 'Röntgen; "W.", x\ny']
GOLD = [["007"], ["1.10", "x"], ["NA"], ["None"], ["null"], ["Oslo"], ["Röntgen", "it's"]]
FRAME = pd.DataFrame({"ID": list("abcdefg"), "Prediction": TYPED, "Answers": GOLD})
CLEAN = "prediction,answer\nOslo,Oslo\nx y,x y z\n"
SCORES = {"exact_match": 50, "f1": 90}


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Write the files, run the command on them, and return its JSON or its one line of error."""
    monkeypatch.chdir(tmp_path)

    def run(files, *flags):
        for name, content in files.items():
            if not isinstance(content, str | bytes | None):
                content = json.dumps(content, indent=1)
            if content is not None:
                encoded = content.encode() if isinstance(content, str) else content
                (tmp_path / name).write_bytes(encoded)
        try:
            main([*files, *flags])
        except SystemExit as stop:
            out, err = capsys.readouterr()
            assert (stop.code, out, err.count("\n")) == (2, "", 1)
            return err
        out, run.warnings = capsys.readouterr()
        return json.loads(out)

    return run


def examples(path="out.jsonl"):
    with open(path, encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def workbook(rows, formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in dict(formats).items():
        book.active[cell].number_format = number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()


WRITERS = {
    "a.csv": lambda path: FRAME.to_csv(path),
    "b.csv": lambda path: FRAME.to_csv(path, sep=";", encoding="utf-8-sig", lineterminator="\r\n"),
    "arrays.csv": lambda path: FRAME.assign(Answers=FRAME.Answers.map(np.array)).to_csv(path),
    "answers.csv": lambda path: FRAME.assign(
        Answers=[
            {"text": np.array(row, object), "answer_start": np.array([0], "i4")} for row in GOLD
        ]
    ).to_csv(path),
    "a.tsv.gz": lambda path: FRAME.assign(Answers=FRAME.Answers.map(json.dumps)).to_csv(
        path, sep="\t"
    ),
    "tabs.txt": lambda path: FRAME.to_csv(path, sep="\t"),
    "a.json": lambda path: FRAME.to_json(path, orient="records", indent=1),
    "table.json": lambda path: FRAME.to_json(path, orient="table"),
    "columns.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"))),
    "lines.json": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "a.parquet": lambda path: FRAME.to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_cells_stay_as_typed_in_every_format(command, tmp_path, name):
    WRITERS[name](tmp_path / name)
    result = command({name: None}, "--per-example", "out.jsonl", "--scale", "1")
    assert result == pytest.approx({"exact_match": 5 / 7, "f1": 5.4 / 7})
    found = [(row["id"], row["prediction"], row["best_reference"]) for row in examples()]
    assert found == list(zip("abcdefg", TYPED, [row[0] for row in GOLD], strict=True))


def test_json_numbers_stay_as_typed(command):
    row = '{"output": 1.10, "target": ["1.10"]}\n'
    assert command({"a.jsonl": row}, "--no-normalize")["exact_match"] == 100


def test_spreadsheet_cells_are_read_as_shown(command):
    rows = [[7, "007"], [1.1, "1.10"], [1200, "1,200"], [0.5, "50%"], [2.5, "2.5"], [True, "TRUE"]]
    formats = {"A2": "000", "A3": "0.00", "A4": "#,##0", "A5": "0%"}
    book = workbook([["output", "target"], *rows, ["=1+1", "=1+1"]], formats)
    assert command({"a.xlsx": book}, "--no-normalize")["exact_match"] == 100


def test_the_sheet_with_the_answers_is_found(command, tmp_path):
    rows = pd.read_csv(io.StringIO(CLEAN))
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for title, frame in (("Cover", pd.DataFrame(["Run 7"])), ("Dev", rows), ("Test", rows[:1])):
            frame.to_excel(book, sheet_name=title)
    assert command({"a.xlsx": None}) == SCORES
    assert "only 'Dev' is read" in command.warnings


def test_a_formula_gives_its_saved_result(command):
    book = zipfile.ZipFile(io.BytesIO(workbook([["output", "target"], ["=1+1", "2"]])))
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as copy:
        for name in book.namelist():
            part = book.read(name)
            for empty in (b"<v />", b"<v/>", b"<v></v>"):
                part = part.replace(empty, b"<v>2</v>")
            copy.writestr(name, part)
    assert command({"a.xlsx": saved.getvalue()})["exact_match"] == 100


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Answers\nRun 7, of Monday, again\n\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("x y,", "prediction,answer\nx y,"),
        'Model Output\tGold-Answer\n"Oslo\tOslo\n"x" y\tx y z',
    ],
)
def test_tables_as_people_save_them(command, text):
    assert command({"a.csv": text}) == SCORES


@pytest.mark.parametrize(
    "files",
    [
        {"gold.txt": "Oslo\r\nx y z\r\n\r\n", "out.txt": "\ufeffOslo\nx\u2028y\n\n\n"},
        {"gold.json": [["Oslo", "q"], ["x y z"]], "out.json": ["Oslo", "x y"]},
        {"gold.csv": "id,answer\n1,Oslo\n2,x y z", "out.json": {"2": "x y", "1": "Oslo"}},
        {"gold.json": {"1": "Oslo", "2": ["x y z"]}, "out.csv": "qid,text\n2,x y\n1,Oslo"},
        {"gold.csv": "id,answer\nq,Oslo\nr,x y z", "out.csv": "answer\nOslo\nx y"},
        {
            "gold.txt": '["q", "Oslo"]\nx y z',
            "out.jsonl": '{"id": 9, "output": "Oslo"}\n{"id": 3, "output": "x y"}',
        },
    ],
)
def test_gold_and_predictions_apart(command, files):
    assert command(files) == SCORES


@pytest.mark.parametrize("files", [{"out.txt": "\nx\n\n"}, {"out.csv": 'output\n""\nx\n\n'}])
def test_a_blank_prediction_is_a_row(command, files):
    assert command({"gold.txt": "x\nx\nx"} | files, "--scale=1")["f1"] == 1 / 3


def test_blank_references_are_unanswerable_where_that_is_defined(command):
    result = command({"a.csv": "output,answer\n,\nx,\n,[]\n\nx,x"}, "--preset", "squad_v2")
    assert (result["exact"], result["NoAns_total"]) == (75, 3)
    assert "1 blank rows (the first is line 2)" in command.warnings


def squad(version, *answers):
    qas = [{"id": f"q{i}", "answers": [{"text": t} for t in row]} for i, row in enumerate(answers)]
    return {"version": version, "data": [{"title": "T", "paragraphs": [{"qas": qas}]}]}


def test_squad_files_choose_their_preset(command):
    files = {"dev.json": squad("1.1", ["Oslo"], ["x y z"]), "p.json": {"q1": "x y", "q0": "Oslo"}}
    assert command(files) == SCORES
    files["dev.json"]["version"] = "v2.0"
    official = {"exact": 50, "total": 2, "HasAns_exact": 50, "HasAns_f1": 90, "HasAns_total": 2}
    assert command(files) == SCORES | official
    assert command(files, "--preset", "squad") == SCORES
    assert command(files, "--group-by", "Title")["count/T"] == 2


def test_probabilities_come_from_their_column(command):
    rows = "id,prediction,no_answer_probability\nq0,x,0.9\nq1,x,0.1"
    files = {"dev.json": squad("v2.0", [], ["x"]), "p.csv": rows}
    result = command(files, "--no-answer-threshold", "0.5")
    assert (result["exact"], result["best_f1_thresh"]) == (100, 0.1)


def harness(*filters):
    rows = [("Oslo", "['Bergen', 'Oslo']"), ("x y", "x y z")]
    return "".join(
        json.dumps({"doc_id": i, "target": gold, "filtered_resps": [text], "filter": name}) + "\n"
        for name in filters
        for i, (text, gold) in enumerate(rows)
    )


def test_harness_logs(command):
    assert command({"samples.jsonl": harness("none")}) == SCORES


def test_real_files(command, data):
    gold, predictions = (str(data / f"squad_v2.0/{n}.json") for n in ("dev-v2.0", "bert_single"))
    result = command({gold: None, predictions: None})
    assert result["f1"] == pytest.approx(81.77528052374723, abs=1e-9)
    (log,) = data.glob("lm_eval/samples_*.jsonl")
    logged = np.mean([row["exact_match"] for row in examples(log)])
    assert command({str(log): None}, "--scale=1")["exact_match"] == logged


@pytest.mark.parametrize(
    ("text", "flags", "f1"),
    [
        ("X,x", ["--no-lowercase"], 0),
        ("X,x", ["--no-normalize"], 0),
        ("the x the,x", ["--remove-articles", "leading"], 200 / 3),
        ("the x,x", ["--no-remove-articles"], 200 / 3),
        ("der x,x", ["--preset", "mlqa", "--language", "de"], 100),
        ("x1 y,x", ["--regexes-to-ignore", r"\d{1,2}", "y"], 100),
        ("x x,xx", ["--tokenize", "characters", "--overlap", "set"], 100),
        (
            r"\boxed{x = 7},7",
            ["--extract", "auto,first_line", "--extract-pattern", r"\d{1,2}"],
            100,
        ),
        ("none,", ["--preset", "robust", "--abstentions", "none"], 100),
        ('"[""x"", ""y""]","[[""y"", ""x""]]"', ["--preset", "drop"], 100),
        ('"[1, 2]","[1, 2]"', [], 100),
    ],
)
def test_flags(command, text, flags, f1):
    assert command({"a.csv": f"output,answer\n{text}"}, *flags)["f1"] == pytest.approx(f1)


def test_named_columns_and_further_keys(command):
    flags = "--prediction-column answer --reference-column Truth --id-column= --signature"
    result = command(
        {"a.csv": "title\nid,answer,output,truth\n1,x,y,x\n1,x,y,x"},
        *f"{flags} --metrics recall contains --confidence 0.9".split(),
    )
    assert result["recall"] == result["contains_ci_high"] == 100
    assert "preset:squad" in result["signature"]


def test_two_prediction_files_are_compared(command):
    result = command({"gold.txt": "x\n" * 5, "a.txt": "y\n" * 5, "b.txt": "x\n" * 5})
    assert (result["f1_difference"], result["exact_match_p_value"]) == (100, 2 / 2**5)


def test_csv_output_cannot_be_run_as_a_formula(command):
    texts = ["=1+1", "@x", " +x", "-4", "-4+A1", "x\ud800"]
    command({"a.json": [{"output": t, "answer": "x"} for t in texts]}, "--per-example=out.csv")
    with open("out.csv", encoding="utf-8", newline="") as file:
        written = [row["prediction"] for row in csv.DictReader(file)]
    assert written == ["'=1+1", "'@x", "' +x", "-4", "'-4+A1", "x\\ud800"]


ROW = '{"output": "x", "answer": "x"}'
BAD = [
    ({"absent.csv": None}, "absent.csv cannot be read"),
    ({"a.xls": "x"}, "Save it as one of"),
    ({"a.csv": ""}, "a.csv is empty"),
    ({"a.csv": "output,answer\n"}, "no rows"),
    ({"a.csv": (CLEAN + "é,e").encode("cp1252")}, "line 4: the text is not UTF-8"),
    ({"a.csv.gz": gzip.compress(CLEAN.encode())[:-9]}, "cannot be read"),
    ({"a.csv": CLEAN + '"x\ny",z\nParis, France,Paris'}, "a.csv, line 6: has 3 cells"),
    ({"a.csv": CLEAN + "Total"}, "line 4: has no 'answer'"),
    ({"a.csv": CLEAN + '"x,y\nz,z'}, "line 4: unexpected end of data"),
    ({"a.csv": CLEAN + "x,"}, "line 4: the reference is blank"),
    ({"a.csv": CLEAN + "x,\"['x', 'y\""}, "line 4: got \"['x', 'y\", which starts like a list"),
    ({"a.csv": "output,answer,answer\nx,y,z"}, "two columns are 'answer'"),
    ({"a.csv": "output,answer,target\nx,y,z"}, "'output', 'answer', 'target'. Choose with --pred"),
    ({"a.csv": "guess,truth\nx,y"}, "'guess', 'truth'. Choose with --prediction-column, --ref"),
    ({"a.csv": "id,output,answer\n1,x,x\n\n1,x,x"}, "line 4: in the references, the id '1' is rep"),
    ({"a.jsonl": f"{ROW}\n\n{ROW[:-9]}\n{ROW}"}, "a.jsonl, line 3: not valid JSON"),
    (
        {"a.jsonl": f'{ROW}\n\n{{"output": null, "answer": "x"}}'},
        "line 3: in the predictions, got N",
    ),
    ({"a.json": f'[\n{ROW},\n{{"output": "x"}}]'}, "line 3: has no 'answer'"),
    ({"a.json": "[" * 100_000}, "nested too deeply"),
    ({"a.jsonl": harness("strict", "loose")}, "['loose', 'strict']"),
    ({"a.xlsx": "text"}, "not a readable xlsx"),
    (
        {"a.xlsx": workbook([["output", "answer"], ["x", datetime.date(1969, 7, 20)]])},
        "line 2: 'an",
    ),
    ({"a.parquet": "text"}, "not a readable Parquet"),
    ({"a.txt": "x"}, "Give a gold file, then predictions"),
    ({"g.txt": "x\ny", "p.txt": "x\n\ny"}, "p.txt has 3 rows (blank lines count as answers)"),
    ({"g.txt": "x\n\ny", "p.txt": "x\n\ny"}, "g.txt, line 2: the reference is blank"),
    ({"g.csv": "x\ny", "p.csv": "x\ny"}, "no reference column"),
    ({"g.json": {"q": "x"}, "p.json": '{"q": "x",\n"q": "y"}'}, "line 2: the key 'q' is repeated"),
    ({"g.json": {"q": "x"}, "p.json": {"q": "x", "r": None}}, "p.json, line 3: in the predictions"),
    ({"p.json": {"q0": "x"}, "dev.json": squad("1.1", ["x"])}, "Give it first"),
    ({"dev.json": squad("1.1", []), "p.json": {"q0": "x"}}, "question 'q0': in the references"),
    ({"dev.json": {"data": [{"paragraphs": [{}]}]}}, "looks like a SQuAD file"),
]


@pytest.mark.parametrize(("files", "message"), BAD, ids=[message for _, message in BAD])
def test_bad_files_get_one_line_and_leave_no_output(command, tmp_path, files, message):
    (tmp_path / "out.csv").write_text("earlier")
    assert message in command(files, "--per-example", "out.csv")
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--preset trivia", "triviaqa"),
        ("--lowercse", "unrecognized"),
        ("--extract-pattern (", "not a regular expression"),
        ("--group-by topic", "no column 'topic'"),
        ("--prediction-column answer --reference-column answer", "cannot be both"),
        ("--per-example a.csv", "overwrite an input"),
        ("--per-example out.txt", ".csv or .jsonl"),
        ("--per-example absent/out.csv", "no folder"),
        ("a.csv a.csv --per-example out.csv", "single predictions file"),
    ],
)
def test_bad_flags(command, flags, message):
    assert message in command({"a.csv": CLEAN}, *flags.split())


@pytest.mark.parametrize("name", WRITERS)
def test_limits(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert sum(map(bool, read_file(tmp_path / name, limits=Limits(10**6, 7)).records)) == 7
    with pytest.raises(FileError, match="more than 6 rows"):
        read_file(tmp_path / name, limits=Limits(10**6, 6))
    with pytest.raises(FileError, match="MB once decompressed"):
        read_file(tmp_path / name, limits=Limits(100, 7))


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.csv.gz"])
def test_a_small_file_that_expands_is_refused(tmp_path, name):
    frame = pd.DataFrame({"output": ["x" * 10_000] * 500})
    {"a.parquet": frame.to_parquet, "a.xlsx": frame.to_excel}.get(name, frame.to_csv)(
        tmp_path / name
    )
    assert (tmp_path / name).stat().st_size < 100_000
    with pytest.raises(FileError, match="more than 1 MB"):
        read_file(tmp_path / name, limits=Limits(10**6, 1000))
