import csv
import io
from dataclasses import fields
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.pipeline.tables import arrow
from facekin.pipeline.tables.faces import read_faces
from facekin.pipeline.tables.text import read_text
from facekin.pipeline.tables.write import write_table
from refine.arrays import by_size
from refine.errors import InputError
from refine.simulate import simulate_album

CLEAN = """\
photo,taken_at,camera,x,y,w,h,score,person
a/1.jpg,2020-12-25 18:30:00,Zoë's,10,20,1200,40.5,0.91,p1
a/2.jpg,2020-03-04 08:30:00,Zoë's,11,21,30,40,0.85,p2
b/3.jpg,,Nikon,12,22,30,40,,p1
"""
SEMICOLONS = CLEAN.replace(",", ";").replace("0.", "0,")
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(text, rows=3, **options):
        (tmp_path / "faces.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        np.save(tmp_path / "faces.npy", np.eye(rows, 4) + 1)
        return read_faces(tmp_path / "faces.csv", **options)

    return read


def seconds(*moment):
    return (datetime(*moment) - datetime(1970, 1, 1)).total_seconds()


def quoted(text):
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


SAVED = {
    "clean": CLEAN,
    "decimal commas": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Excel on Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "dotted dates": CLEAN.replace("2020-03-04", "04.03.2020"),
    "dotted, month first": CLEAN.replace("2020-12-25", "12.25.2020").replace("2020-03-04", "03.04.2020"),
    "other names": CLEAN.replace("photo,taken_at", "File Name,DateTimeOriginal").replace(
        "score", "det_score"
    ),
    "totals": CLEAN + "Total,,,33,63,1260,120,,\n",
    "curly apostrophe": CLEAN.replace("'", "\u2019", 1),
    "old Mac": CLEAN.replace("\n", "\r"),
    "header in words": HEADER.replace("_", " ").title() + "\n" + BODY,
    "title": "My album; 2020,,,,,,,,\nCamera,all of them\n\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("p1\n", "p1\n\n,,,,,,,,\n  \n"),
    "trailing separator": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "quotes and spaces": quoted(CLEAN).replace('","', '", "'),
    "day first": CLEAN.replace("2020-12-25", "25.12.2020").replace("2020-03-04", "04.03.2020"),
    "month first": CLEAN.replace("2020-12-25 18:30:00", "12/25/20 6:30 PM").replace("2020-03-04", "3/4/20"),
    "unset clock": CLEAN.replace("3.jpg,", "3.jpg,0000:00:00 00:00:00").replace("40,,", "40,N/A,"),
    "wide digits": CLEAN.replace("10,", "\uff11\uff10,").replace("Zoë's", "Zoë's.", 1),
    "decomposed accent": CLEAN.replace("Zoë", "ZOE\u0308", 1),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_as_people_save_it(read, saved):
    table = read(SAVED[saved], truth_column="person")
    faces = table.faces
    np.testing.assert_array_equal(
        faces.taken_at, [seconds(2020, 12, 25, 18, 30), seconds(2020, 3, 4, 8, 30), np.nan]
    )
    np.testing.assert_array_equal(faces.score, [0.91, 0.85, np.nan])
    assert faces.box.tolist() == [[10, 20, 1200, 40.5], [11, 21, 30, 40], [12, 22, 30, 40]]
    assert (faces.camera.tolist(), faces.folder.tolist()) == ([0, 0, 1], [0, 0, 1])
    assert table.truth.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("2020-12-25", "01/02/2020"), r"row 1 \(line 2\), column taken_at.*--date-order"),
        (CLEAN.replace("2020-12-25", "25/12/2020").replace("2020-03-04", "03/14/2020"), "day first, but"),
        (CLEAN.replace("2020-12-25 18:30:00", "44190.77"), "'44190.77' is not a date"),
        (CLEAN.replace("2020-12-25", "2020-02-30"), "is not a date"),
        (CLEAN.replace("1200", '"1,200"'), "column w: '1,200' could have decimals or a thousands"),
        (SEMICOLONS.replace("1200", "1.200"), "column w: '1.200' could have decimals or a thousands"),
        ("Title\n\n" + CLEAN.replace("0.85", "85"), r"row 2 \(line 5\), column score"),
        (CLEAN.replace("0.85", "#DIV/0!"), r"row 2 \(line 3\), column score: '#DIV/0!' is not a number"),
        (CLEAN.replace("0.85", "0,85"), "line 3 has more cells than the header"),
        (CLEAN.replace("Nikon", '"Nikon'), "stray separator or quote"),
        (CLEAN + "Mean,,,11,21,420,40,,\n", "4 rows below its header.*3 embeddings"),
        (CLEAN.replace("camera", "Photo"), "column photo twice"),
        (b"PK\x03\x04\x14\x00", "is not text"),
        ("\n\n", "is empty"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(("order", "month", "day"), [("dmy", 2, 1), ("mdy", 1, 2)])
def test_the_user_can_settle_the_order_of_day_and_month(read, order, month, day):
    faces = read("taken_at\n01/02/2020\n2020\n2020-05-06 07:08\n", date_order=order).faces
    np.testing.assert_array_equal(
        faces.taken_at, [seconds(2020, month, day), np.nan, seconds(2020, 5, 6, 7, 8)]
    )
    assert faces.day_only.tolist() == [True, False, False]


def test_offsets_in_each_spelling(read):
    cells = {
        "+05:45": 345,
        "'-03:30": -210,
        "-0800": -480,
        "Z": 0,
        "120": 120,
        "-5": -300,
        "5.5": 330,
        "": np.nan,
    }
    text = "taken_at,utc_offset\n" + "".join(f"2020-01-01 10:00,{cell}\n" for cell in cells)
    np.testing.assert_array_equal(read(text, rows=len(cells)).faces.utc_offset, list(cells.values()))


def test_a_time_in_utc_is_moved_to_the_stated_zone(read):
    faces = read("taken_at,utc_offset\n2020-01-01T10:00Z,+02:00\n2020-01-01T10:00+01:00,\n", rows=2).faces
    assert faces.taken_at.tolist() == [seconds(2020, 1, 1, 12), seconds(2020, 1, 1, 10)]
    assert faces.utc_offset.tolist() == [120, 60]
    assert read("taken_at\n2020-01-01T10:00Z\n2020-01-01T10:00+01:00\n", rows=2).faces.in_utc.tolist() == [
        1,
        0,
    ]


def test_position_zero_zero_is_no_position(read):
    faces = read("Latitude;Longitude\n0;0\n48,208;0\n", rows=2).faces
    np.testing.assert_array_equal(faces.latitude, [np.nan, 48.208])


def test_empty_rows_are_faces_when_the_embeddings_say_so(read):
    assert (read("camera\nA\n\nB\n\n").faces.camera < 0).tolist() == [False, True, False]


@pytest.mark.parametrize("header", ["id,class", ",class", "Detections,\nid,class"])
def test_a_value_is_not_taken_for_the_header(read, header):
    assert read(f"{header}\n1,person\n2,x\n3,y\n").table.column("class").tolist() == ["person", "x", "y"]


def test_vectors_in_cells(read):
    faces = read('embedding,clothing\n"[1, 2e0]",[0.5 0.5]\n3 4,\n').faces
    assert faces.embedding.tolist() == [[1, 2], [3, 4]]
    np.testing.assert_array_equal(faces.clothing, [[0.5, 0.5], [np.nan, np.nan]])
    with pytest.raises(InputError, match=r"row 1 .*not a list of numbers"):
        read("embedding\n[1 2 ... 4]\n")


def test_unused_columns_are_reported(read):
    assert read("camera,when,x\nA,2020-01-01,1\n", rows=1).describe() == (
        "Read 1 face, with context from camera. Not used as evidence: when, x."
    )


def test_parquet_gives_back_every_column_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(arrow, "BATCH_ROWS", 7)
    album = simulate_album(events=3)
    album.table().to_parquet(tmp_path / "album.parquet", row_group_size=30)
    table = read_faces(tmp_path / "album.parquet", truth_column="person")
    assert by_size(table.truth).tolist() == by_size(album.truth).tolist()
    for name in {field.name for field in fields(album.faces)} - {"camera", "day_only"}:
        np.testing.assert_array_equal(getattr(table.faces, name), getattr(album.faces, name), name)


@pytest.mark.parametrize(
    "kind", [pa.list_(pa.float64(), 2), pa.large_list(pa.int8()), pa.list_(pa.float16())], ids=str
)
def test_any_list_of_numbers_is_an_embedding(tmp_path, kind):
    columns = {
        "Embedding": pa.array([[1.0, 2], [3, 4]]).cast(kind),
        "taken_at": [date(2020, 1, 2), None],
        "photo": [7, None],
        "camera": pa.array(["a", None]).dictionary_encode(),
        "clothing": [None, None],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    faces = read_faces(tmp_path / "t.parquet").faces
    assert faces.embedding.tolist() == [[1, 2], [3, 4]]
    assert (faces.taken_at[0], faces.day_only[0], faces.clothing) == (seconds(2020, 1, 2), True, None)
    assert faces.photo.tolist() == faces.camera.tolist() == [0, -1]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"embedding": [[1.0], [1, 2], [3, 4]]},
            "row 1, column embedding: 1 values, where other rows have 2",
        ),
        ({"embedding": [[1.0, 2], [np.nan, 4]]}, "row 2, column embedding.*NaN"),
        ({"embedding": [[1.0, 2], [None, 4]]}, "row 2, column embedding.*NaN"),
        ({"embedding": [[1.0, 2], None]}, "row 2, column embedding.*empty"),
        ({"embedding": [None, None]}, "row 1, column embedding.*empty"),
        ({"embedding": [["a"], ["b"]]}, "column embedding holds .*not lists of numbers"),
        ({"embedding": [0.5, 0.2]}, "row 1, column embedding.*not a list"),
        ({"embedding": [b"\xff\x00"]}, "column embedding holds"),
        ({"embedding": pa.array([], pa.list_(pa.float32()))}, "has no rows"),
        ({"photo": ["a"], "z": [[1.0]]}, "no column embedding.*columns are: photo, z"),
    ],
)
def test_bad_embeddings_are_named(tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    with pytest.raises(InputError, match=message):
        read_faces(tmp_path / "t.parquet")


@pytest.mark.parametrize("name", ["t.parquet", "t.npy", "t.npz", "t.feather", "t.csv"])
def test_missing_and_damaged_files(tmp_path, name):
    with pytest.raises(InputError, match="Cannot read"):
        read_faces(tmp_path / name)
    (tmp_path / name).write_bytes(b"PAR1\x93\xff")
    with pytest.raises(InputError, match=name):
        read_faces(tmp_path / name)


def test_a_ragged_npy_is_never_unpickled(tmp_path):
    np.save(tmp_path / "t.npy", np.array([[1], [1, 2]], object))
    with pytest.raises(InputError, match="rows of one length"):
        read_faces(tmp_path / "t.npy")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("a1é李'\"=+-@,;\t\r\n ").map(lambda text: text.lstrip(" ")), min_size=1, max_size=4))
def test_written_text_reads_back_as_it_was(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(pd.DataFrame({"id": range(len(names)), "name": names}), path)
    assert read_text(path, ["id", "name"]).column("name").tolist() == names
