"""Measurements, each run from the repository root as `python -m benchmarks.NAME`."""

import os

os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
