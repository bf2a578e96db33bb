import json

import pytest

from facekin.pipeline.cli import main


@pytest.fixture
def command_line(tmp_path, monkeypatch, capsys):
    """Runs a line in `tmp_path`. Returns its output, parsed if `--json`, or its errors if it fails."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        with pytest.raises(SystemExit) as end:
            main(line.split())
        out, err = capsys.readouterr()
        assert end.value.code == status, err
        return err if status else json.loads(out) if "--json" in line else out

    return run
