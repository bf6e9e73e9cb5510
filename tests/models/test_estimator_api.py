import numpy as np
import pytest
from sklearn.utils import estimator_checks

from dedicom import TopicModel, TopicTree

# The other checks pass numeric arrays as documents.
CHECKS = [
    estimator_checks.check_estimator_cloneable,
    estimator_checks.check_estimator_repr,
    estimator_checks.check_estimator_tags_renamed,
    estimator_checks.check_valid_tag_types,
    estimator_checks.check_no_attributes_set_in_init,
    estimator_checks.check_parameters_default_constructible,
    estimator_checks.check_get_params_invariance,
    estimator_checks.check_set_params,
    estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
    estimator_checks.check_mixin_order,
]


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("estimator_class", [TopicModel, TopicTree])
def test_estimator_passes_sklearn_check(estimator_class, check):
    check(estimator_class.__name__, estimator_class())


def test_transform_accepts_texts_keyword(model, news):
    assert np.array_equal(model.transform(texts=news.text), model.transform(news.text))
    assert TopicModel(4).set_output(transform="pandas").fit_transform(texts=news.text).shape == (600, 4)
