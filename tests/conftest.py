import os
from pathlib import Path

import pytest

os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"

from exact_match_f1 import ExactMatchF1  # noqa: E402


@pytest.fixture
def metric():
    return ExactMatchF1()


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("EXACT_MATCH_F1_DATA"):
        pytest.skip("EXACT_MATCH_F1_DATA does not name the folder of public data")
    return Path(os.environ["EXACT_MATCH_F1_DATA"]).resolve()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "data" in item.fixturenames:
            item.add_marker("data")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("EXACT_MATCH_F1_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nEXACT_MATCH_F1_NO_SKIPS is set, and tests were skipped.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
