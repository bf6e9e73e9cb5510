import os
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest

os.environ["DEDICOM_OFFLINE"] = "1"
if "PYTEST_XDIST_WORKER" in os.environ:  # each core already has a worker
    os.environ["OMP_NUM_THREADS"] = "1"
os.environ["MPLBACKEND"] = "Agg"
CACHE_DIRECTORY = TemporaryDirectory()
os.environ["DEDICOM_CACHE"] = CACHE_DIRECTORY.name


def pytest_configure(config):
    config.addinivalue_line(
        "filterwarnings", "ignore:The encoder .* is not cached"
    )  # Such tests then fit words.


SUBJECTS = ["bee", "goal", "film", "bank"]


def generate_planted_texts(mixtures, seed=0, length=20):
    """A text for each row of weights over SUBJECTS, with a quarter of its words from a common pool."""
    rng = np.random.default_rng(seed)
    suffixes = [a + b for a in "abcdef" for b in "uvwxyz"]
    pools = [rng.choice([*SUBJECTS, "plain"], length, p=[*(0.75 * m / m.sum()), 0.25]) for m in mixtures]
    return [
        " ".join(pool + suffix for pool, suffix in zip(row, rng.choice(suffixes, length))) for row in pools
    ]


def find_subject_topic(model, subject):
    return next(row.topic for row in model.topics().itertuples() if row.words[0].startswith(subject))


@pytest.fixture(scope="session")
def news():
    """600 dated documents. March is empty, and bees are three times as common in April."""
    rng = np.random.default_rng(0)
    dates = np.repeat(["2020-01-15", "2020-02-20", "2020-04-25"], 200)
    subject = [
        rng.choice(4, p=[0.45, 0.25, 0.2, 0.1] if "04" in d else [0.15, 0.35, 0.3, 0.2]) for d in dates
    ]
    return pd.DataFrame(
        {"date": dates, "text": generate_planted_texts(np.eye(4)[subject]), "subject": subject}
    )


@pytest.fixture(scope="session")
def model(news):
    from dedicom import TopicModel

    return TopicModel(4).fit(news.text, slices=pd.to_datetime(news.date))


@pytest.fixture
def news_file(news, tmp_path):
    news.to_csv(tmp_path / "news.csv", index=False)
    return tmp_path / "news.csv"


@pytest.fixture
def dedicom():
    """Run the command line in this process."""
    from click.testing import CliRunner

    from dedicom.cli import main

    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def call_or_skip(load, *arguments):
    from dedicom.utils.resources import ResourceUnavailableError

    try:
        return load(*arguments)
    except ResourceUnavailableError as error:
        pytest.skip(str(error))
