"""Moves, edits, absent drives and changes of model lose no decision."""

import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageEnhance

from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.answers import answer
from facekin.pipeline.scan.examine import Examiner, storable


@pytest.fixture
def named(album):
    album.add("trip/a.jpg", faces=2)
    album.add("trip/b.jpg")
    album.scan()
    album.give_name("Ann", album.faces("trip/a.jpg")[0])
    album.give_name("Bo", album.faces("trip/a.jpg")[1])
    return album


@pytest.fixture
def other_model(album):
    """A config for a tiny embedder with 16 values, where SFace has 128."""
    weights = np.random.default_rng(0).normal(size=(3 * 112 * 112, 16)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Flatten", ["in"], ["flat"]), helper.make_node("MatMul", ["flat", "w"], ["out"])],
        "tiny",
        [helper.make_tensor_value_info("in", TensorProto.FLOAT, [1, 3, 112, 112])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, 16])],
        [numpy_helper.from_array(weights, "w")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, album.folder / "tiny.onnx")
    (album.folder / "tiny.toml").write_text('[face_model]\nname = "onnx"\nweights = "tiny.onnx"')
    return album.folder / "tiny.toml"


def mark(album, measurer, name, person):
    """Marks a face that no detector would find: a patch of the spacesuit."""
    (face,) = measurer.measure_boxes((album.photos / name).read_bytes(), [(90.0, 170.0, 50.0, 60.0)])
    ((photo,),) = album.sql("SELECT photo FROM faces WHERE id = ?", album.faces(name)[0])
    with Library(album.library) as library:
        actions.name_person(library, actions.mark_face(library, photo, storable(face)).person, person)


def edit(path, change):
    with Image.open(path) as image:
        edited = change(image.copy())
    edited.save(path, quality=90)


def lengths(album):
    """The lengths of the embeddings that a grouping would use."""
    with Library(album.library) as library:
        query = """SELECT DISTINCT length(embedding) / 4 FROM vectors JOIN faces ON faces.id = face
            JOIN photos ON photos.id = photo WHERE face_model = ?"""
        return library.column(query, library.get("face_model"))


def test_moved_and_renamed_photos_keep_their_faces_unmeasured(named):
    faces = named.faces("trip/a.jpg")
    (named.photos / "trip/a.jpg").rename(named.photos / "renamed.jpg")
    assert "Missing" not in named.scan().out
    assert (named.measured, named.faces("renamed.jpg")) == ([], faces)
    named.photos = named.photos.rename(named.folder / "elsewhere")
    named.scan()
    assert named.measured == []
    assert named.names() == {"renamed.jpg": ["Ann", "Bo"], "trip/b.jpg": [""]}


def test_renumbered_photos_keep_their_own_names(named):
    named.add("1.jpg")
    named.add("2.jpg")
    named.scan()
    named.give_name("Cy", *named.faces("1.jpg"))
    named.give_name("Cy's twin", *named.faces("2.jpg"))
    (named.photos / "2.jpg").rename(named.photos / "3.jpg")
    (named.photos / "1.jpg").rename(named.photos / "2.jpg")
    assert "Missing" not in named.scan().out
    assert (named.measured, named.names()["2.jpg"], named.names()["3.jpg"]) == ([], ["Cy"], ["Cy's twin"])


@pytest.mark.parametrize(
    ("change", "names"),
    [
        (lambda image: ImageEnhance.Brightness(image).enhance(1.2), ["Ann", "Bo"]),
        (lambda image: image.resize((640, 480)), ["Ann", "Bo"]),
        (lambda image: image.convert("L"), ["Ann", "Bo"]),
        (lambda image: Image.new("RGB", image.size), None),
    ],
)
def test_an_edited_photo_keeps_its_names(named, change, names):
    edit(named.photos / "trip/a.jpg", change)
    named.scan()
    assert named.measured == ["a.jpg"]
    assert named.names().get("trip/a.jpg") == names


@pytest.mark.parametrize(
    "change", [lambda i: i.crop((20, 20, 150, 200)), lambda i: i.rotate(90, expand=True)]
)
def test_a_cropped_or_turned_photo_keeps_its_name(named, change):
    named.give_name("Cy", *named.faces("trip/b.jpg"))
    edit(named.photos / "trip/b.jpg", change)
    named.scan()
    assert named.names()["trip/b.jpg"] == ["Cy"]


def test_another_face_in_the_same_place_does_not_inherit_the_name(album, shared_data):
    first, second = (next(folder.iterdir()) for folder in sorted((shared_data / "lfw1500").iterdir())[:2])
    shutil.copyfile(first, album.photos / "a.jpg")
    album.scan()
    album.give_name("Ann", *album.faces("a.jpg")[:1])
    shutil.copyfile(second, album.photos / "a.jpg")
    album.scan()
    assert set(album.names()["a.jpg"]) == {""}


def test_editing_one_copy_leaves_both_named(named):
    shutil.copy(named.photos / "trip/a.jpg", named.photos / "copy.jpg")
    named.scan()
    edit(named.photos / "copy.jpg", lambda image: image)
    named.scan()
    assert named.names()["copy.jpg"] == named.names()["trip/a.jpg"] == ["Ann", "Bo"]


def test_a_marked_face_survives_an_edit(named, measurer):
    mark(named, measurer, "trip/b.jpg", "Cy")
    edit(named.photos / "trip/b.jpg", lambda image: image)
    named.scan()
    assert named.names()["trip/b.jpg"] == ["", "Cy"]


@pytest.mark.parametrize("difference", [b"", b"repaired"])
def test_names_outlast_a_spell_of_damage(named, difference):
    path = named.photos / "trip/a.jpg"
    whole = path.read_bytes()
    path.write_bytes(b"")
    named.scan()
    named.run("group")
    assert named.statuses()["trip/a.jpg"] == "failed"
    path.write_bytes(whole + difference)
    named.scan()
    assert named.names()["trip/a.jpg"] == ["Ann", "Bo"]


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_absent_drive_deletes_nothing(named, mount_point_stays):
    (named.photos / "bad.jpg").touch()
    named.scan()
    before = named.contents()
    named.photos.rename(named.folder / "away")
    if mount_point_stays:
        named.photos.mkdir()
    assert "Missing: 2 photos" in named.scan().out
    assert set(named.statuses().values()) == {"missing"}
    assert named.names()["trip/a.jpg"] == ["Ann", "Bo"]
    shutil.rmtree(named.photos, ignore_errors=True)
    (named.folder / "away").rename(named.photos)
    named.scan()
    assert (named.measured, named.contents()) == ([], before)


def test_a_change_of_model_embeds_the_whole_library_again_and_is_remembered(named, other_model, measurer):
    mark(named, measurer, "trip/b.jpg", "Cy")
    names, faces = named.names(), named.sql("SELECT id FROM faces")
    (empty := named.folder / "empty").mkdir()
    assert "again with onnx" in named.run("scan", empty, "--config", other_model).err
    assert named.sql("SELECT DISTINCT length(embedding) / 4 FROM vectors") == [(16,)]
    assert (named.names(), named.sql("SELECT id FROM faces")) == (names, faces)
    named.add("c.jpg")
    named.scan()
    assert (named.measured, lengths(named)) == (["c.jpg"], [16])
    named.scan("--face-model", "SFace")
    assert lengths(named) == [128]
    assert named.names() == names | {"c.jpg": [""]}


def test_a_change_of_model_keeps_every_kind_of_decision(named, other_model):
    for name in ("c.jpg", "d.jpg"):
        named.add(name, faces=2)
    named.scan()
    (poster, stranger), (one, other) = named.faces("c.jpg"), named.faces("d.jpg")
    with Library(named.library) as library:
        actions.reject_faces(library, [poster])
        actions.ignore_people(library, [actions.split_off(library, [stranger]).person])
        _, b = (actions.split_off(library, [face]).person for face in (one, *named.faces("trip/b.jpg")))
        answer(library, [one], [], [named.faces("trip/b.jpg")])
        actions.merge_people(library, [b, actions.split_off(library, [other]).person])

    def decided():
        named.run("group")
        query = "SELECT face, verdict, person, name, ignored FROM members LEFT JOIN people ON id = person"
        return named.sql(query), named.sql("SELECT * FROM apart"), named.run("undo", "--list").out

    before = decided()
    named.scan("--config", other_model)
    assert (lengths(named), decided()) == ([16], before)


def test_an_interrupted_change_of_model_mixes_nothing_and_resumes(named, other_model, monkeypatch):
    named.give_name("Cy", *named.faces("trip/b.jpg"))
    names = named.names()

    def interrupt(self, job, ask, real=Examiner.__call__):
        if job.path.endswith("b.jpg"):
            raise KeyboardInterrupt
        return real(self, job, ask)

    with monkeypatch.context() as patch:
        patch.setattr(Examiner, "__call__", interrupt)
        named.scan("--config", other_model, status=130)
    assert lengths(named) == [16]
    named.run("group")
    named.scan()
    assert named.measured == ["b.jpg"]
    named.run("group")
    assert named.names() == names


def test_a_photo_that_is_away_during_a_change_of_model_is_embedded_on_its_return(named, other_model):
    away = (named.photos / "trip/a.jpg").rename(named.folder / "a.jpg")
    assert "former face model: 1 photo" in named.scan("--config", other_model).out
    named.run("group")
    away.rename(named.photos / "back.jpg")
    named.scan()
    assert named.sql("SELECT DISTINCT length(embedding) / 4 FROM vectors") == [(16,)]
    assert named.names()["back.jpg"] == ["Ann", "Bo"]
    assert set(named.statuses()) == {"back.jpg", "trip/b.jpg"}


def test_a_model_that_does_not_work_changes_nothing(named, other_model):
    before = named.contents()
    (named.folder / "tiny.onnx").write_text("not a network")
    assert "tiny.onnx" in named.scan("--config", other_model, status=1).err
    assert "choose sface" in named.scan("--face-model", "best", status=2).err
    assert (named.contents(), lengths(named)) == (before, [128])


def rate(path, stars=4):
    """Changes a JPEG's metadata and none of its pixels."""
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xfe\x00\x09stars=%d" % stars + data[2:])


@pytest.mark.parametrize("new_name", ["trip/a.jpg", "moved.jpg"])
def test_new_metadata_costs_no_search_for_faces_and_changes_no_face(named, new_name, monkeypatch):
    faces = named.faces("trip/a.jpg")
    rate((named.photos / "trip/a.jpg").rename(named.photos / new_name))
    monkeypatch.delattr("facekin.features.detection.finder.Finder.find")
    assert named.scan().out.endswith("1 with new metadata only.\n")
    assert (named.faces(new_name), named.names()[new_name]) == (faces, ["Ann", "Bo"])


@pytest.mark.parametrize("copy", ["backup.jpg", "zz.jpg"])
def test_a_copy_made_before_new_metadata_is_the_same_picture(named, copy):
    shutil.copy(named.photos / "trip/a.jpg", named.photos / copy)
    rate(named.photos / "trip/a.jpg")
    named.scan()
    assert named.names()[copy] == named.names()["trip/a.jpg"] == ["Ann", "Bo"]
    assert "3 faces in 2 photos" in named.run("group").out


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda path: path.write_bytes(b"junk"), "can no longer be read"),
        (lambda path: edit(path, lambda image: Image.new("RGB", image.size)), "has changed"),
    ],
)
def test_a_damaged_or_replaced_photo_says_which_names_it_held(named, harm, words):
    whole = (path := named.photos / "trip/a.jpg").read_bytes()
    harm(path)
    assert f"{path} {words}, so it no longer shows Ann, Bo." in named.run("run").err
    path.write_bytes(whole)
    assert "no longer" not in named.scan().err
    assert named.names()["trip/a.jpg"] == ["Ann", "Bo"]
