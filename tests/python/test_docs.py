"""Every Python example in the README and the manual runs, each page as one script."""

import re
import subprocess
import sys
from pathlib import Path

import lpdcs
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(p.read_text())], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    script = tmp_path / "page.py"
    script.write_text("\n".join(EXAMPLE.findall(page.read_text())))
    done = subprocess.run(
        [sys.executable, script],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    for shown in re.findall(
        r"^```text title=\"Output\"\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    ):
        assert shown in done.stdout


def test_the_reference_lists_every_public_name():
    listed = re.findall(r"^::: lpdcs\.(\w+)", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE)
    assert set(listed) == set(lpdcs.__all__)
