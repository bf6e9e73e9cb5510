"""A `FitConfig` reaches the fit through `FitOptions`, and stays with the fitted topics."""

from dataclasses import replace

import pytest

from dedicom import TopicModel
from dedicom.models.fitting import fit_dataset
from dedicom.models.input import check_input
from dedicom.models.options import FitOptions
from dedicom.topics.config import FitConfig


def test_config_reaches_fit_and_scorer(model, news):
    config = FitConfig(max_window_words=5, min_label_words=9)
    options = replace(FitOptions.from_estimator(TopicModel(4)), config=config)
    results = fit_dataset(options, check_input(news.text))

    assert results.topics.scorer.window_width == 5 < model.topics_.scorer.window_width
    assert [len(label.split(", ")) for label in results.labels] == [9] * 4
    assert results.topics.scorer.config is config
    with pytest.raises(ValueError, match="4 would be empty"):
        fit_dataset(replace(options, config=FitConfig(z_threshold=1000)), check_input(news.text))


@pytest.mark.parametrize("power", [0, 3, -2])
def test_config_rejects_exponent_that_is_not_power_of_two(power):
    with pytest.raises(ValueError, match="cosine_power must be a power of two"):
        FitConfig(cosine_power=power)
