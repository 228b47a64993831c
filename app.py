"""The Hub Space. Start it with `python app.py`."""

from pathlib import Path

# pyright cannot see that the script acts as the package.
from exact_match_f1.frontends.space.page import launch  # pyright: ignore[reportMissingImports]

if __name__ == "__main__":
    launch(Path(__file__).with_name("README.md"))
