import numpy as np
import pandas as pd
import pytest
from conftest import call_or_skip

from dedicom import TopicTree
from dedicom.topics.criteria import load_wordnet


@pytest.fixture(scope="module")
def texts():
    """720 token lists that cycle through three topics of three subtopics each."""
    rng = np.random.default_rng(0)
    leaves = [(parent, parent + child) for parent in "xyz" for child in "abc"] * 80
    return [
        [f"{prefix}{i}" for prefix in (parent, leaf, "common") for i in rng.integers(40, size=15)]
        for parent, leaf in leaves
    ]


@pytest.fixture(scope="module")
def tree(texts):
    return TopicTree().fit(texts, slices=np.arange(len(texts)) % 2)


def test_fit_recovers_both_planted_levels(tree, texts):
    paths, nodes = tree.predict(texts), tree.nodes()
    planted_leaves = np.arange(len(texts)) % 9
    leaf_sizes = nodes[nodes.depth == 2].set_index("path").documents
    assert tree.n_topics_ == 3
    assert len(set(zip(paths, planted_leaves))) == len(set(paths)) == 9
    assert leaf_sizes.to_dict() == pd.Series(paths).value_counts().to_dict()
    assert tree.predict([["unknown"], []]).tolist() == ["root", "root"]


def test_overlap_criterion_selects_parent_count_and_lists_leaf_count(texts):
    curve = TopicTree(depth=1, criterion="overlap").fit(texts).stability()
    assert curve.k[curve.chosen].item() == 3
    assert 9 in curve.k[curve.runner_up].tolist()


def test_node_model_measures_node_documents(tree):
    model = tree.model("3")
    assert model.trends().documents.tolist() == [120] * 6
    assert len(model.relations()) == 18
    assert model.changes().q_value.min() > 0.05
    with pytest.raises(ValueError, match="root, 1, 2, 3"):
        tree.model("3.1")


def test_shuffled_text_is_not_split(texts):
    shuffled = np.random.default_rng(0).permutation(np.ravel(texts)).reshape(len(texts), -1).tolist()
    with pytest.warns(match="no split"):
        tree = TopicTree().fit(shuffled)
    assert tree.n_topics_ == 1
    assert tree.nodes().empty
    assert set(tree.predict(shuffled)) == {"root"}


def test_fixed_option_sets_topic_count_per_node(texts):
    nodes = TopicTree(fixed={"root": 3, "2": 2, "3": 1}).fit(texts).nodes()
    assert nodes.query("depth == 1").n_topics.tolist() == [3, 2, 1]


def test_topic_count_at_range_boundary_warns(texts):
    with pytest.warns(match="edge of the range"):
        TopicTree(depth=1, n_topics=[2, 3]).fit(texts)


def test_save_and_load_round_trip(tree, texts, tmp_path):
    tree.save(tmp_path / "tree.dedicom")
    loaded = TopicTree.load(tmp_path / "tree.dedicom")
    assert loaded.nodes().equals(tree.nodes())
    assert loaded.stability().equals(tree.stability())
    assert (loaded.predict(texts) == tree.predict(texts)).all()


@pytest.mark.filterwarnings("ignore:The choice")
def test_wordnet_criterion_selects_maximum_stability(texts):
    call_or_skip(load_wordnet)
    curve = TopicTree(1, range(2, 6), "wordnet", resamples=3).fit(texts).stability()
    assert curve.k[curve.stability.idxmax()] == curve.k[curve.chosen].item()


def test_missing_wordnet_error_names_download_command(monkeypatch, texts):
    import nltk.corpus

    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(
        nltk.corpus, "wordnet", nltk.corpus.LazyCorpusLoader("wordnet", nltk.corpus.WordNetCorpusReader)
    )
    with pytest.raises(OSError, match=r"python -m nltk\.downloader wordnet"):
        TopicTree(criterion="wordnet").fit(texts)


@pytest.mark.parametrize(
    "options", [{"depth": 0}, {"n_topics": []}, {"n_topics": "many"}, {"criterion": "x"}, {"fixed": {"1": 0}}]
)
def test_invalid_options_raise(options, texts):
    with pytest.raises(ValueError, match=next(iter(options))):
        TopicTree(**options).fit(texts)
