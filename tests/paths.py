"""Places in the checkout."""

from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]

DEMO = REPOSITORY / "examples" / "demo"
