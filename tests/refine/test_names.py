import pytest

from refine.names import is_no_name


@pytest.mark.parametrize(
    "text",
    ["", "  ", "?", "--", "Unknown", " UNKNOWN. ", "(unknown)", "<Unnamed>", "N/A", "#N/A", "n.a.", "other",
     "Not_A_Face", "None", "NULL", "nan", "NaN", "NA", "-1", "-1.0", "Unbekannt", "unknown\xa0person"],
)  # fmt: skip
def test_a_placeholder_is_no_name(text):
    assert is_no_name(text)


@pytest.mark.parametrize("text", ["Nan", "Na", "Nat", "Zoë", "李娜", "0", "1", "Unknown 2", "person_7", "❤"])
def test_a_name_is_a_name(text):
    assert not is_no_name(text)
