"""Choosing the number of topics of a flat model."""

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold

from dedicom import TopicModel


def test_auto_selects_more_than_twenty_topics():
    rng = np.random.default_rng(0)
    texts = [[f"s{d % 26}_{i}" for i in rng.integers(20, size=8)] for d in range(1300)]
    assert TopicModel("auto").fit(texts).n_topics_ == 26


def test_grid_search_selects_planted_topic_count(news):
    search = GridSearchCV(TopicModel(), {"n_topics": [2, 4, 8]}, cv=KFold(2, shuffle=True, random_state=0))
    assert search.fit(news.text).best_params_ == {"n_topics": 4}
