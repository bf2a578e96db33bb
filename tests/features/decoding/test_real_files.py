"""Files from real cameras, phones and scanners, against ExifTool's reading of them."""

import csv
from datetime import datetime
from pathlib import Path

import pytest

from facekin.features.metadata.location import complete
from facekin.features.metadata.takeout import read_takeout

EXPECTED = Path(__file__).resolve().parents[4] / "shared" / "data" / "formats-expected.csv"
ROWS = list(csv.DictReader(EXPECTED.read_text("utf-8").splitlines())) if EXPECTED.is_file() else []
BETTER_TIMES = {"sanyo_sr6_clock_unset.jpg": "", "telegram_2020-01-30_09-57-18.jpg": "2020-01-30T09:57:18"}
SCANS = {"fuji_sp2500_blank_date.jpg", "kodak_film_scan_createdate.jpg"}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_size_time_camera_and_place(measurer, shared_data, row):
    name = row["file"]
    photo = measurer.measure((shared_data / "formats" / name).read_bytes())
    found = complete(photo.metadata, Path(name))
    assert (photo.width, photo.height) == (int(row["width"]), int(row["height"]))
    assert (found.time.local.isoformat() if found.time else "") == BETTER_TIMES.get(name, row["taken_at"])
    offset = row["utc_offset"] and datetime.strptime(row["utc_offset"], "%z").utcoffset().total_seconds() / 60
    assert (found.time and found.time.utc_offset) == (None if offset == "" else offset)
    assert bool(found.time and found.time.source == "scanner") == (name in SCANS)
    assert (found.make or "", found.model or "") == (row["make"], row["model"])
    for value, wanted in ((found.latitude, row["latitude"]), (found.longitude, row["longitude"])):
        assert value == (pytest.approx(float(wanted), abs=1e-5) if wanted else None)


def test_a_real_takeout_file_agrees_with_its_photos_name(shared_data):
    time = read_takeout(shared_data / "sidecars" / "PXL_20231006_063851485.jpg.json").taken
    assert (time.local, time.utc_offset) == (datetime(2023, 10, 6, 6, 38, 51), 0)
