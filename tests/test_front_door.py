import shutil
import subprocess
import sys

import pandas as pd
import pytest

import facekin
from facekin.pipeline.cli import main


def run(*arguments):
    with pytest.raises(SystemExit) as end:
        main([str(each) for each in arguments])
    assert end.value.code == 0


@pytest.fixture(scope="module")
def album(tmp_path_factory, make_photo, models):
    folder = tmp_path_factory.mktemp("front-door")
    for number in range(3):
        make_photo(folder / f"photos/{number}.jpg", taken_at=f"2020:05:0{number + 1} 10:00:00", seed=number)
    run("run", folder / "photos", "--library", folder / "library", "--models", models, "--workers", 1)
    return folder


def test_importing_facekin_loads_nothing_until_it_is_used():
    code = "import sys, facekin; sys.exit(bool({'numpy', 'refine', 'facekin.pipeline'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert all(getattr(facekin, name).__name__ == name for name in facekin.__all__)


def test_measured_photos_are_the_table_that_the_command_exports(album, models, tmp_path):
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8 no photo")
    with pytest.warns(UserWarning, match="1 file could not be read, such as .*broken.jpg"):
        faces = facekin.measure_photos([album / "photos", tmp_path / "broken.jpg"], models=models, workers=1)
    run("export", "faces", "--vectors", "--out", tmp_path / "t.parquet", "--library", album / "library")
    exported = pd.read_parquet(tmp_path / "t.parquet")
    assert faces.photo.tolist() == exported.photo.tolist()
    assert faces.embedding[2] == pytest.approx(exported.embedding[2])
    assert faces.taken_at[1] == pd.Timestamp("2020-05-02 10:00")
    refiner = facekin.FaceRefiner().fit(faces)
    assert refiner.labels_.tolist() == [0, 0, 0]
    assert {"photo", "taken_at", "x", "score", "clothing", "scene"} <= refiner.columns_.keys()
    assert refiner._repr_mimebundle_()["text/html"].count("data:image/jpeg;base64,/9j/") == 3


def test_no_photos_give_an_empty_table_and_a_wrong_path_an_error(models, tmp_path):
    assert len(facekin.measure_photos(tmp_path, models=models)) == 0
    with pytest.raises(facekin.UserError, match="no folder or file"):
        facekin.measure_photos(tmp_path / "nowhere", models=models)


def test_a_library_gives_frames_and_takes_decisions(album, tmp_path):
    library = facekin.Library(shutil.copytree(album / "library", tmp_path / "library"))
    people = library.people()
    assert (people.faces.tolist(), people.last_seen[0].day, len(library.photos())) == ([3], 3, 3)
    assert len(library.decisions()) == 0
    decision = library.name(people.person[0], "<i>Eileen")
    assert library.faces().name.tolist() == ["<i>Eileen"] * 3
    assert (library._repr_html_().count("<img"), "&lt;i&gt;Eileen" in library._repr_html_()) == (3, True)
    library.ignore("<I>eileen")
    assert (len(library.people()), len(library.people(ignored=True))) == (0, 1)
    library.undo()
    library.undo(decision.id)
    assert library.people().name.isna().all()
    library.redo()
    assert library.decisions().undone.tolist() == [True, False]
    with pytest.raises(facekin.UserError, match="nobody is named Bob"):
        library.merge("<i>Eileen", "Bob")


def test_a_missing_library_is_not_created(tmp_path):
    with pytest.raises(facekin.UserError, match="no library"):
        facekin.Library(tmp_path / "none")
    assert not (tmp_path / "none").exists()
