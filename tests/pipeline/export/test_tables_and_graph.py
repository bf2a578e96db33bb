import io
import shutil
import sys

import networkx as nx
import pandas as pd
import pytest

from facekin.pipeline.cli import main
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.tables.faces import read_faces
from tests.pipeline.scan.album import AWKWARD, LEFT


def graph_of(album, *options):
    return nx.read_graphml(io.BytesIO(album.run("export", "graph", *options).out.encode()))


def test_faces_are_in_upright_pixels_and_listed_for_each_copy(album):
    shutil.copy(album.add("a.jpg", faces=2, orientation=6), album.photos / "copy.jpg")
    album.scan()
    ann, other = album.faces("a.jpg")
    person = album.give_name("Ann", ann)
    album.run("export", "faces", "--out", album.folder / "faces.parquet")
    table = pd.read_parquet(album.folder / "faces.parquet")
    assert list(table) == ["photo", "x", "y", "w", "h", "person", "name", "confidence", "second"]
    assert table.photo.tolist() == [str(album.photos / name) for name in ["a.jpg"] * 2 + ["copy.jpg"] * 2]
    first = table.iloc[0]
    centre = ((first.x + first.w / 2) / 320, (first.y + first.h / 2) / 240)
    assert centre == pytest.approx(LEFT[:2], abs=0.03)
    shown = [(row["person"], row["name"], row["confidence"]) for row in album.table("faces")]
    assert shown == [(str(person), "Ann", "1.0"), ("", "", "")] * 2
    with Library(album.library) as library:
        actions.reject_faces(library, [other])
    assert album.names() == {"a.jpg": ["Ann"], "copy.jpg": ["Ann"]}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
@pytest.mark.parametrize(
    ("kind", "name"), [("faces", "f.parquet"), ("photos", "p.csv"), ("graph", "g.graphml")]
)
def test_a_new_export_is_private_and_one_that_the_user_shared_stays_so(album, kind, name):
    album.scan()
    album.run("export", kind, "--out", out := album.folder / name)
    assert out.stat().st_mode & 0o777 == 0o600
    out.chmod(0o644)
    album.run("export", kind, "--out", out)
    assert out.stat().st_mode & 0o777 == 0o644


def test_an_empty_library_gives_empty_exports(album):
    album.scan()
    header = "photo,width,height,taken_at,time_source,utc_offset,make,model,latitude,longitude,status"
    header += ",duration,version_of\n"
    assert album.run("export", "photos").out == header
    album.run("export", "faces", "--out", album.folder / "faces.parquet")
    assert pd.read_parquet(album.folder / "faces.parquet").shape == (0, 9)
    assert len(graph_of(album)) == 0
    assert "Nobody has a name" in album.run("export", "xmp").err
    assert "Nobody has a name" in album.run("export", "folders", "--out", album.folder / "people").err


@pytest.mark.parametrize("kind", ["faces", "photos", "graph", "folders", "xmp"])
def test_out_never_overwrites_a_photo(album, kind):
    photo = album.add("a.jpg", faces=0)
    before = photo.read_bytes()
    album.scan()
    assert str(photo) in album.run("export", kind, "--out", photo, status=2).err
    assert photo.read_bytes() == before


def test_awkward_names_stay_text_in_tables_and_the_graph(album):
    for number in range(len(AWKWARD)):
        album.add(f"{number}.jpg", camera="@SUM(A1)")
    album.scan()
    for number, name in enumerate(AWKWARD):
        album.give_name(name, *album.faces(f"{number}.jpg"))
    assert [row["name"] for row in album.table("faces")] == [name.replace("=", "'=") for name in AWKWARD]
    assert {row["model"] for row in album.table("photos")} == {"'@SUM(A1)"}
    album.run("export", "faces", "--out", album.folder / "faces.parquet")
    assert pd.read_parquet(album.folder / "faces.parquet")["name"].tolist() == AWKWARD
    assert [name for _, name in graph_of(album).nodes("name")] == AWKWARD


def test_an_edge_counts_shared_photos_and_copies_count_once(album):
    for name in ("a.jpg", "b.jpg", "c.jpg"):
        album.add(name, faces=2)
    shutil.copy(album.photos / "a.jpg", album.photos / "copy.jpg")
    album.scan()
    a, b, c = map(album.faces, ("a.jpg", "b.jpg", "c.jpg"))
    ann, bo, once = (
        str(album.give_name(*each)) for each in [("Ann", a[0], b[0], c[0]), ("Bo", a[1], b[1]), ("", c[1])]
    )
    result = album.run("export", "graph", "--out", album.folder / "people.graphml")
    assert result.out.startswith("Wrote 2 people and 1 pair")
    graph = nx.read_graphml(album.folder / "people.graphml")
    assert (dict(graph.nodes("photos")), list(graph.edges(data="weight"))) == (
        {ann: 3, bo: 2},
        [(ann, bo, 2)],
    )
    assert graph_of(album, "--min-photos", 1).edges[ann, once]["weight"] == 1
    assert set(graph_of(album, "--min-photos", 1, "--named")) == {ann, bo}
    album.run("ignore", bo)
    assert set(graph_of(album)) == {ann}


@pytest.mark.parametrize("name", ["faces.parquet", "faces.csv"])
def test_refine_takes_the_faces_with_their_vectors(album, name):
    for number in range(4):
        album.add(f"{number}.jpg", taken_at=f"2020:01:0{number + 1} 12:00:00")
    album.run("run", album.photos)
    album.run("export", "faces", "--vectors", "--out", table := album.folder / name)
    with pytest.raises(SystemExit) as ended:
        main(["refine", str(table), "--out", str(out := album.folder / "people.csv")])
    assert not ended.value.code
    faces = read_faces(table).faces
    assert (faces.embedding.shape, len(set(faces.taken_at)), faces.clothing is None) == ((4, 128), 4, False)
    assert len(pd.read_csv(out)) == 4


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name")
def test_a_terminal_gets_no_raw_control_characters(album, monkeypatch):
    album.add("a\x1b]0;title\x07.jpg")
    album.scan()
    assert "\x1b" in album.run("export", "faces").out, "a program needs the true path"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for kind in ("faces", "photos"):
        assert "a\\x1b]0;title\\x07.jpg" in album.run("export", kind).out
