"""Date ranges, and dates with an absent field."""

import numpy as np
import pandas as pd
import pytest

from dedicom import read_corpus
from dedicom.io.dates import parse_dates
from dedicom.io.slices import convert_to_slices

RANGE_TEMPLATES = [
    "{0:%B} {0.day} - {1:%B} {1.day}, {1.year}",
    "{0.day} {0:%b}–{1.day} {1:%b %Y}",
    "{0:%a} {0.day} {0:%B} to {1:%a} {1.day} {1:%B %Y}",
    "{0:%Y %b} {0.day}-{1:%b} {1.day}",
    "{0:%Y %b} {0.day}-{1:%Y %b} {1.day}",
    "{0:%b %d, %Y} through {1:%b %d, %Y}",
    "{0:%d.%m.}-{1:%d.%m.%Y}",
    "{0:%d/%m/%Y} - {1:%d/%m/%Y}",
    "{0:%m/%d/%y}-{1:%m/%d/%y}",
    "{0:%Y-%m-%d}/{1:%Y-%m-%d}",
    "{0:%Y-%m-%dT%H:%M}/{1:%Y-%m-%dT%H:%M}",
]


@pytest.mark.parametrize("template", RANGE_TEMPLATES)
def test_range_is_parsed_as_its_start(template):
    random = np.random.default_rng(0)
    starts = pd.Timestamp("2009-11-01") + pd.to_timedelta(random.integers(0, 500, 40), "D")
    ends = starts + pd.to_timedelta(random.integers(1, 90, 40), "D")
    assert (starts.year < ends.year).any()
    assert parse_dates(pd.Series(map(template.format, starts, ends))).tolist() == starts.tolist()


def test_shared_and_absent_fields_do_not_come_from_today():
    expected = {
        **dict.fromkeys(["June 10-12, 2010", "10–12 June 2010", "June 10th & 11th, 2010"], "2010-06-10"),
        **dict.fromkeys(["2010 Jun 10-12", "10.-12. Juni 2010", "du 10 au 12 juin 2010"], "2010-06-10"),
        **dict.fromkeys(["10.–12.6.2010", "2010年6月10日-12日", "Thu - Jun 10, 2010"], "2010-06-10"),
        **dict.fromkeys(["Jun-Jul 2010", "2010 JUN/JUL", "junio-julio 2010"], "2010-06-01"),
        **dict.fromkeys(["Dienstag Juni 2010", "2010 Jun-Jan", "Jun-Jan 2011"], "2010-06-01"),
    }
    actual = parse_dates(pd.Series(list(expected), list(expected)), dayfirst=True)
    assert actual.dt.strftime("%Y-%m-%d").to_dict() == expected


@pytest.mark.parametrize(
    "string", ["March 3, 5, 2010", "12-14-May-2010", "30-2 May 2010", "2010 May - North"]
)
def test_malformed_range_is_unreadable(string):
    assert parse_dates(pd.Series([string])).isna().all()


def test_range_of_years_has_no_month(tmp_path):
    labels = ["2010-2012", "2013 to 2014"]
    assert convert_to_slices(labels).tolist() == labels
    pd.DataFrame({"text": "a", "date": [*labels, "May-June 2011"]}).to_csv(tmp_path / "a.csv")
    assert read_corpus(tmp_path / "a.csv", by="date", freq="year").slice.tolist() == ["2010", "2013", "2011"]
    with pytest.warns(match="2 of the rows have no readable date"):
        assert read_corpus(tmp_path / "a.csv", by="date", freq="month").slice.dropna().tolist() == ["2011-05"]
