import json
import socket

import datasets
import plain_rule
import pytest
from support import ROOT, python

from exact_match_f1 import f1_score


def test_two_processes_give_the_single_process_score(metric, tmp_path):
    for package in ("torch", "transformers", "accelerate"):
        pytest.importorskip(package, reason="needs the trainer extra")
    import models
    import two_processes as worker

    answers = models.generate_alone(*models.t5())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    python(
        *("-m", "torch.distributed.run", "--nproc-per-node=2"),
        *("--master-addr=127.0.0.1", f"--master-port={port}", worker.__file__, tmp_path),
        PYTHONPATH=ROOT,
        GLOO_SOCKET_IFNAME=socket.if_indextoname(1),
    )
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))

    rows = {"predictions": worker.PREDICTIONS, "references": worker.REFERENCES}
    alone = metric.compute(**rows, groups=worker.GROUPS, **worker.OPTIONS)
    assert alone["per_example"][3]["f1"] == 0
    assert first["splits"] == [json.loads(json.dumps(alone))] * 6
    assert second["splits"] == [None] * 6
    assert "got the list" in first["error"]
    assert first["retry"] == {"exact_match": 50, "f1": 75}

    expected = pytest.approx(plain_rule.corpus(answers, models.ANSWERS))
    for rank in (first, second):
        assert rank["world"] == 2
        assert rank["trainer"] == [expected] * 4
        assert rank["one row"] == plain_rule.corpus(answers[:1], models.ANSWERS[:1])


FOUR_RANKS = """
import json, multiprocessing, sys, time
from evaluate.module import FileLock
from exact_match_f1 import ExactMatchF1

release = FileLock.release

def slow_release(lock, force=False):  # As on a busy machine or a network disk.
    time.sleep(0.1 * lock.is_locked)
    release(lock, force)

def rank(number):
    FileLock.release = slow_release
    metric = ExactMatchF1(num_process=4, process_id=number, cache_dir=sys.argv[1], timeout=60)
    time.sleep(number == 0)
    return metric.compute(predictions=[str(number)], references=["3"])

with multiprocessing.get_context("fork").Pool(4) as pool:
    print(json.dumps(pool.map(rank, range(4), chunksize=1)))
"""


def test_many_ranks_wait_for_a_late_first_one(tmp_path):
    results = json.loads(python("-c", FOUR_RANKS, tmp_path).stdout)
    assert results == [{"exact_match": 25.0, "f1": 25.0}, None, None, None]


def test_one_row_functions_under_dataset_map():
    rows = datasets.Dataset.from_dict(
        {"output": ["x y", "x", "q"], "gold": [["x y z"], ["x"], ["x"]]}
    )
    scored = rows.map(lambda row: {"f1": f1_score(row["output"], row["gold"])}, num_proc=2)
    assert list(scored["f1"]) == [0.8, 1, 0]
