"""Runs every Python example in the manual, each page as one script with no main guard."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from facekin.pipeline.cli import main

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = {
    page.relative_to(ROOT).as_posix(): "\n".join(blocks)
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S))
}
EXPECTED = {"docs/api.md": r"1 +0 +Eileen", "docs/guides/your-own-embeddings.md": r"\nAda +\d+"}
"""What a page must print: a new face that got its name."""


@pytest.mark.parametrize("page", sorted({*EXAMPLES, *EXPECTED}))
def test_the_python_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    if "measure_photos" in EXAMPLES[page]:
        monkeypatch.setenv("FACEKIN_MODELS", str(request.getfixturevalue("models")))
        for seed, name in enumerate(["holiday/eileen", "holiday/beach", "today/1", "today/2"]):
            request.getfixturevalue("make_photo")(f"{name}.jpg", seed=seed)
        with pytest.raises(SystemExit):
            main(["run", "holiday", "--library", "my-library", "--workers", "1"])
    Path("example.py").write_text(EXAMPLES[page], encoding="utf-8")
    command = [sys.executable, "-W", "error::UserWarning", "example.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert re.search(EXPECTED.get(page, ""), done.stdout), done.stdout
