"""Dates that name their weekday."""

import pandas as pd
import pytest

from dedicom.io import dates


@pytest.mark.parametrize("date_format", ["%A, %B %d, %Y", "%A %d %B %Y", "%B %d, %Y, %A"])
def test_english_weekdays_need_no_fallback_parser(date_format, monkeypatch):
    monkeypatch.setattr(
        dates, "_parse_non_english_dates", lambda strings: pytest.fail(f"{strings.tolist()} not English")
    )
    expected = pd.Series(pd.date_range("2020-03-02", periods=7))
    assert dates.parse_dates(expected.dt.strftime(date_format)).tolist() == expected.tolist()
