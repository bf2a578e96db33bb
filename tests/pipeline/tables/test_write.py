import csv

import pandas as pd
import pytest

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.tables.write import write_table


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "@x", "-2+3", "-33.5", "a\r=b", None]
    write_table({"=name": names, "number": [-1, 2, None, 4, 5, 6]}, tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv") == [
        ["'=name", "number"],
        ["'=1+1", "-1"],
        ["'@x", "2"],
        ["'-2+3", ""],
        ["-33.5", "4"],
        ["a\r=b", "5"],
        ["", "6"],
    ]


def test_parquet_holds_the_text_as_it_is(tmp_path):
    write_table(pd.DataFrame({"name": ["=1+1"]}), tmp_path / "out.PARQUET")
    assert pd.read_parquet(tmp_path / "out.PARQUET").name.tolist() == ["=1+1"]


@pytest.mark.parametrize(
    ("name", "written"),
    [("Zoe", "name\nZoe\n"), ("李明", "\ufeffname\n李明\n"), ("caf\udce9.jpg", "name\ncaf\\udce9.jpg\n")],
)
def test_the_encoding_suits_excel_and_any_file_name(tmp_path, name, written):
    write_table({"name": [name]}, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == written.encode()


def test_a_table_without_rows_keeps_its_header(tmp_path):
    write_table({"photo": [], "x": []}, tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv") == [["photo", "x"]]


def test_a_full_disk_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(UserError, match="No space left"):
        write_table({"a": [1]}, tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"\.csv, \.tsv, \.parquet or"):
        write_table({"a": [1]}, tmp_path / "out.xlsx")


def test_with_no_path_the_table_is_printed(capsys):
    write_table({"a": ["=1"], "b": [2]}, None)
    print("still open")
    assert capsys.readouterr().out == "a,b\n'=1,2\nstill open\n"
