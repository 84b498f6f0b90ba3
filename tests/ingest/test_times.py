"""Times and zones, as other programs write them."""

import pandas as pd
import pytest
from ingest.reading import FILES, NOON, UNIX_NOON, A, report_of

from vnfake.text.dates import parse_time, to_iso


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-02 00:00:00 EST", "02/03/2024 14:00 JST", "2024-03-02T06:00:00 CET"),
        *("Sat Mar 02 05:00:00 +0000 2024", "Fri Mar 01 21:00:00 PST 2024", "2/3/2024 5:00 +0000"),
        *("Sat, 02 Mar 2024 05:00:00 GMT", "Mar 2, 2024 12:00 AM EST", "2 Mar 2024 12:00 CH"),
        *("Sat Mar 02 2024 12:00:00 GMT+0700 (Indochina Time)", "02/03/2024 10:30 GMT+5:30"),
        *("2024/03/02 5:00:00 SA UTC", "12:00 CH 2 thg 3, 2024", "2024-03-02 14:00 Asia/Tokyo"),
        *("2/3/2024 12:00 (giờ Việt Nam)", "2024-03-02 05:00:00.000 UTC", "2024/03/02 05:00Z"),
        *("2 tháng 3, 2024 lúc 12:00", "March 2, 2024 at 12:00\u202fPM", "12:00 - 02/03/2024"),
    ],
)
def test_zones_are_honoured(cell):
    assert to_iso(cell) == parse_time(cell) == NOON


@pytest.mark.parametrize("zone", ["CST", "XYZT", "Eastern Time", "(giờ Mỹ)", "Mars/Olympus"])
@pytest.mark.parametrize("moment", ["2024-03-02 12:00", "02/03/2024 12:00", "2 Mar 2024 12:00"])
def test_an_unknown_zone_is_not_guessed(moment, zone):
    assert to_iso(f"{moment} {zone}") is None


def test_unused_dates_are_pointed_to():
    frame = pd.DataFrame([{"text": A, "lúc": "2/3/2024", "crawl_time": UNIX_NOON, "n": UNIX_NOON}])
    ((note, columns),) = report_of(frame).notes.items()
    assert "--published-column" in note and columns == ["lúc", "crawl_time"]
    assert not report_of(frame.assign(date=NOON)).notes
    assert not report_of(FILES / "labelstudio_min.csv").notes


@pytest.mark.parametrize(
    "cell", ["13/07/2021 10 PM EST", "13/07/2021 22:00 est", "14/07/2021 10 giờ sáng gmt+7"]
)
def test_an_hour_without_minutes_and_a_zone_in_small_letters(cell):
    assert to_iso(cell) == "2021-07-14T10:00:00+07:00"
