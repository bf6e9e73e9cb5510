"""Dates in a formula, and functions of R."""

import numpy as np
import pandas as pd
import pytest
from conftest import find_subject_topic, generate_planted_texts

DATE_FORMATS = {
    "datetime": lambda dates: dates,
    "time zone": lambda dates: dates.dt.tz_localize("Asia/Tokyo"),
    "period": lambda dates: dates.dt.to_period("D"),
    "date objects": lambda dates: dates.dt.date,
    "arrow": lambda dates: dates.dt.date.astype("date32[pyarrow]"),
    "iso": lambda dates: dates.dt.strftime("%Y-%m-%d"),
    "day first": lambda dates: dates.dt.strftime("%d/%m/%Y"),
    "month name": lambda dates: dates.dt.strftime("%B %d, %Y"),
}


@pytest.fixture(scope="module")
def table():
    """Over four years, bees rise from a tenth of the documents to half."""
    rng = np.random.default_rng(0)
    days = rng.integers(1461, size=600)
    subject = np.where(rng.random(600) < 0.1 + 0.4 * days / 1461, 0, rng.integers(1, 4, 600))
    return pd.DataFrame(
        {
            "text": generate_planted_texts(np.eye(4)[subject]),
            "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "years": (days - days.min()) / 365.25,
            "group": rng.choice(["north", "south"], 600),
        }
    )


@pytest.fixture(scope="module")
def measurement(model, table):
    return model.measure(table.text)


@pytest.mark.parametrize("name", DATE_FORMATS)
def test_date_is_a_trend_per_year(model, measurement, table, name):
    effects = measurement.effects("date", table.assign(date=DATE_FORMATS[name](table.date)))
    topic = find_subject_topic(model, "bee")
    slope, intercept = np.polyfit(table.years, measurement.documents()[f"topic_{topic}"], 1)
    actual = effects[effects.topic == topic].set_index("term").estimate.to_dict()
    assert actual == pytest.approx({"Intercept": intercept, "date[per year]": slope}, abs=1e-5)


def test_interaction_states_the_unit(measurement, table):
    assert "group[T.south]:date[per year]" in set(measurement.effects("group * date", table).term)


def test_margins_are_labelled_with_dates(measurement, table):
    actual = measurement.margins("bs(date, df=4)", table)
    expected = measurement.margins("bs(years, df=4)", table)
    np.testing.assert_allclose(actual.share, expected.share)
    assert set(actual.date) <= set(table.date) and actual.date.max() == table.date.max()


def test_placeholder_date_is_left_out(measurement, table):
    dates = table.date.dt.strftime("%Y-%m-%d").mask(table.index == 0, "1900-01-01")
    with pytest.warns(match="1 documents lack date .*1900-01-01"):
        measurement.effects("date", table.assign(date=dates))


@pytest.mark.parametrize("dtype", ["str", "datetime64[s]"])
def test_categorical_date_has_a_term_for_each_value(measurement, table, dtype):
    waves = table.date.dt.strftime("%Y-01-01").astype(dtype)
    assert measurement.effects("C(wave)", table.assign(wave=waves)).term.nunique() == 4


@pytest.mark.parametrize(
    ("formula", "remedy"),
    [
        ("s(x)", "bs"),
        ("~ group + s(years, df=5)", "bs"),
        ("group:ns(years, 3)", "bs"),
        ("splines::bs(years)", "bs"),
        ("as.factor(group)", "C"),
        ("factor(group)", "C"),
        ("sqrt(years)", "np.sqrt"),
    ],
)
def test_r_function_raises_with_remedy(measurement, table, formula, remedy):
    with pytest.raises(ValueError, match=rf"rite {remedy}\("):
        measurement.effects(formula, table)
