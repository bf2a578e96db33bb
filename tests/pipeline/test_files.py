import os
import subprocess
import sys

import pytest

from facekin.pipeline import files
from facekin.pipeline.errors import UserError

posix = pytest.mark.skipif(os.name != "posix", reason="modes are a POSIX matter")


@pytest.fixture(params=["nameless", "hidden"])
def replacing(request, monkeypatch):
    if request.param == "hidden":
        monkeypatch.setattr(files, "_open_nameless", lambda *_: None)
    return files.replacing


def test_a_file_changes_whole_or_not_at_all(tmp_path, replacing):
    path = tmp_path / "new" / "file"
    for content in (b"first", b"second"):
        with replacing(path, mtime_ns=10**18) as file:
            file.write(content)
    with pytest.raises(UserError, match="Cannot write"), replacing(path) as file:
        file.writelines([b"half", (tmp_path / "absent").read_bytes()])
    assert (path.read_bytes(), path.stat().st_mtime_ns, list(path.parent.iterdir())) == (
        b"second",
        10**18,
        [path],
    )


@posix
def test_permissions_are_those_asked_for_or_those_of_the_old_file(tmp_path, replacing):
    path = tmp_path / "file"
    for mode, expected in ((0o640, 0o640), (None, 0o640), (0o400, 0o400)):
        with replacing(path, mode) as file:
            assert os.fstat(file.fileno()).st_mode & 0o077 == 0
        assert path.stat().st_mode & 0o777 == expected


@pytest.mark.parametrize("nameless", [True, False])
def test_a_killed_writer_leaves_nothing(tmp_path, nameless):
    script = f"""
import os, pathlib
from facekin.pipeline import files
if not {nameless}:
    files._open_nameless = lambda *_: None
with files.replacing(pathlib.Path({str(tmp_path)!r}, "lost")) as file:
    os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    if not nameless:
        assert len(list(tmp_path.iterdir())) == 1
    with files.replacing(tmp_path / "next"):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["next"]
