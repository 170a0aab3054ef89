"""The `podium` fixture of tests/cli."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from cli.conftest import podium  # noqa: F401
