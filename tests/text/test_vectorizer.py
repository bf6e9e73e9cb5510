"""Cleaning, normalization, phrases and segmentation, through the vectorizer and the model."""

import sys

import numpy as np
import pandas as pd
import pytest

from dedicom import TopicModel
from dedicom.text.vectorizer import fit_vectorizer

THAI_WORDS = ["ประเทศไทย", "รัฐบาล", "เศรษฐกิจ", "มหาวิทยาลัย", "โรงพยาบาล", "นักศึกษา"]


def vectorize_document(document, languages=("english",), stop_words=None):
    """Return the entries of one document, under a vectorizer fitted on it alone."""
    (entries,) = fit_vectorizer([document], languages, stop_words)[1].documents.to_lists()
    return entries


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("health_care, Covid-19 and H1N1 in 2020", ["health_care", "covid-19", "h1n1"]),
        ("C++ or C# on 5G", ["c++", "c#", "5g"]),
        ("My 401k, 2FA, R&D and A&E: 5bn on the 3rd ❤️https://t.co/x1", ["401k", "2fa", "r&d", "a&e"]),
        ('<div class="x">caf&eacute; <b>bees</b></div><script>var hidden</script>', ["café", "bees"]),
        ("&lt;b&gt;bees&lt;/b&gt; &amp;amp; honey", ["bees", "honey"]),
        ("co\xadoperation inter-\r\nnational anti-war", ["cooperation", "international", "anti", "war"]),
        ("programs program programs", ["programs"] * 3),
        ("the officer's office", ["officer", "office"]),
        ("bees\n[removed]", ["bees"]),
    ],
)
def test_text_is_split_into_expected_words(text, expected):
    assert vectorize_document(text) == expected


def test_french_elisions_are_stop_words():
    assert vectorize_document("Aujourd'hui, jusqu'à Paris", ("french",)) == ["paris"]


def test_english_derivations_keep_separate_entries():
    assert len(set(vectorize_document("policing police policy housing house"))) == 5


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("turkish", "IŞIK ışık Işık"),
        ("turkish", "İZMİR izmir İzmir"),
        ("turkish", "okul okulları"),
        ("arabic", "مَدْرَسَة مدرسة مدرسه مدرســة"),
        ("arabic", "حكومة الحكومة"),
    ],
)
def test_spelling_variants_and_inflections_share_one_entry(language, text):
    entries = vectorize_document(text, (language,))
    assert len(entries) == len(text.split())
    assert len(set(entries)) == 1


def test_stop_phrase_does_not_drop_its_words():
    text = "United States, united workers; Bank of America, a bank in America. Thanks!"
    actual = vectorize_document(text, stop_words=["united states", "Bank of America", "thank"])
    assert actual == ["united", "workers", "bank", "america"]


def test_stop_phrase_is_dropped_inside_longer_phrase():
    texts = [f"n{index}x. The customer service team, superb customer service" for index in range(30)]
    vectorizer, corpus = fit_vectorizer(texts, ("english",), ["customer service"])
    assert [vectorizer.words[entry_id] for entry_id in corpus.passages.ids[:2]] == ["team", "superb"]


def test_phrase_is_a_topic_word_and_a_query_term(news):
    texts = news.text.where(news.subject != 0, "Hong Kong, " + news.text)
    model = TopicModel(4).fit(texts)
    assert "hong kong" in model.topics().words.explode().tolist()
    assert "kong" not in model.vocabulary_
    assert model.similar("Hong  Kong", 3).word.str.startswith("bee").all()
    with pytest.raises(ValueError, match="not in the vocabulary"):
        model.similar("hong kong opera")


@pytest.mark.parametrize("is_pretokenized", [True, False])
def test_strings_and_token_lists_score_identically(is_pretokenized):
    rng = np.random.default_rng(0)
    templates = ["w{}", "anti-{}x", "#tag_{}", "new york{}"]
    token_lists = [list(map(template.format, rng.integers(30, size=10))) for template in templates * 100]
    strings = [" ".join(tokens) for tokens in token_lists]
    model = TopicModel(3).fit(token_lists if is_pretokenized else strings)
    shares = model.transform(token_lists)
    assert np.array_equal(shares, model.transform(strings))
    assert shares.sum(axis=1).mean() > 0.5


def test_unspaced_scripts_are_segmented():
    assert vectorize_document("我们喜欢喝茶和咖啡还有果汁", ("chinese",))[:2] == ["喜欢", "喝茶"]
    assert "รัฐบาล" in vectorize_document("".join(THAI_WORDS), ())
    assert vectorize_document("รัฐบาล และ เศรษฐกิจ ของ เรา", ("thai",)) == ["รัฐบาล", "เศรษฐกิจ"]


def test_only_unsegmented_text_requires_segment_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    assert len(vectorize_document(" ".join(THAI_WORDS), ())) == len(THAI_WORDS)
    assert vectorize_document(["我们", "喜欢", "茶"], ("chinese",)) == ["喜欢", "茶"]
    with pytest.raises(ValueError, match="segment extra"):
        vectorize_document("".join(THAI_WORDS), ())


@pytest.mark.parametrize(
    "placeholder", ["[removed]", " [deleted] ", "N/A", "[No abstract available]", "None", "no comment."]
)
def test_placeholder_documents_are_not_counted(model, news, placeholder):
    measurement = model.measure([*news.text, *[placeholder] * 200], [*news.date, *[news.date[0]] * 200])
    pd.testing.assert_frame_equal(measurement.trends(), model.trends(), rtol=1e-12)
    assert not measurement.documents().counted[600:].any()


def test_ansi_color_codes_are_ignored(model):
    expected, actual = model.transform(["beeau goalav", "\x1b[1;31mbeeau\x1b[0m goalav"])
    assert expected.any()
    assert np.array_equal(actual, expected)
