"""An option passed as an iterator is equivalent to the list of its items."""

import numpy as np
import pytest
from sklearn.base import clone

from dedicom import TopicModel, TopicTree

OPTIONS = {"stop_words": ["plainau", "plainav"], "language": ["english", "german"]}
SEEDS = ["beeau", "beebv"]


@pytest.mark.parametrize("make_iterable", [iter, lambda items: dict.fromkeys(items).keys()])
def test_model_iterator_options_equal_lists(news, tmp_path, make_iterable):
    options = {name: make_iterable(items) for name, items in OPTIONS.items()}
    model = TopicModel(4, seeds={"Bees": (term for term in SEEDS)}, **options)
    unfitted_clone = clone(model)
    methods_text = model.fit(news.text).methods()
    assert 'German stop words and the words "plainau, plainav"' in methods_text
    assert '"beeau, beebv"' in methods_text

    model.save(tmp_path / "model.dedicom")
    expected = TopicModel(4, seeds={"Bees": SEEDS}, **OPTIONS).fit(news.text)
    for actual in (model, unfitted_clone, TopicModel.load(tmp_path / "model.dedicom")):
        assert actual.get_params() == expected.get_params()
        assert actual.fit(news.text).methods() == methods_text
        assert np.array_equal(actual.components_, expected.components_)


def test_tree_set_params_materializes_iterators(news, tmp_path):
    tree = TopicTree(1).set_params(
        n_topics=iter([4]), **{name: iter(items) for name, items in OPTIONS.items()}
    )
    clone(tree).fit(news.text).save(tmp_path / "tree.dedicom")
    loaded = TopicTree.load(tmp_path / "tree.dedicom")
    assert loaded.get_params() == TopicTree(1, [4], **OPTIONS).get_params()
    assert '"plainau, plainav"' in loaded.methods()
    assert "plainau" not in loaded.model().vocabulary_


def test_file_name_in_stop_words_iterator_raises():
    with pytest.raises(ValueError, match="name of a file"):
        TopicModel(stop_words=iter(["stop.txt"])).recipe()
