"""Every field of `TextConfig` must reach the step that it configures."""

import warnings
from dataclasses import fields

import pytest

from dedicom.text.cleaning import TextCleaner, extend_cleaner, tokenize_chunk
from dedicom.text.config import TextConfig
from dedicom.text.corpus import choose_window_width
from dedicom.text.duplicates import compute_rare_word_weights, remove_repeated_ngrams
from dedicom.text.tokenization import to_string_array
from dedicom.text.vectorizer import fit_vectorizer

WORDS = [f"word{index}x" for index in range(300)]
GERMAN_TEXT = "Das war nicht der Krieg, und er ist auch mit uns"
INPUTS = {
    "phrases": [f"black lives matter, {word}" for word in WORDS[:120]],
    "long paragraph": [" ".join(WORDS * 3)],
    "token lists": [["new york", "opera"]],
    "german": [GERMAN_TEXT],
    "keywords": [
        "pizza pasta lasagna risotto sushi taco burrito espresso latte salad tiramisu tea, fig, jam"
    ],
    "bilingual": ["veterans march"] * 49 + [GERMAN_TEXT],
    "chinese": ["我们喜欢喝茶和咖啡还有果汁"],
    "short near-duplicates": [" ".join(WORDS[:16]), " ".join(WORDS[:20])],
    "long near-duplicates": [" ".join(WORDS[:292]), " ".join(WORDS)],
    "many near-duplicates": [
        " ".join(WORDS[start : start + length]) for start in range(0, 300, 20) for length in (16, 20)
    ],
    "footers": [
        f"{' '.join(WORDS[start : start + 9])}\n\nSent from the office" for start in range(0, 300, 10)
    ],
    "inline footers": [
        f"{' '.join(WORDS[start : start + 9])}. {GERMAN_TEXT}." for start in range(0, 300, 10)
    ],
    "paragraphs": ["bee honey\n\nopera ticket"],
    "dialogue": [
        "\n".join(
            f"{name}: {word} thanks the {name.lower()}" for name, word in zip(["Host", "Guest"] * 6, WORDS)
        )
    ],
    "weights": ["bee"] * 198 + ["honey"] * 2,
}
CASES = {
    "min_boilerplate_count": (50, "footers"),
    "min_boilerplate_fraction": (1.1, "footers"),
    "min_boilerplate_edge_fraction": (1.1, "footers"),
    "min_inline_boilerplate_words": (20, "inline footers"),
    "min_dialogue_labels": (20, "dialogue"),
    "max_boilerplate_sample_bytes": (200, "footers"),
    "max_boilerplate_sample_documents": (2, "footers"),
    "min_unsplit_documents": (1, "paragraphs"),
    "max_passage_tokens": (1000, "long paragraph"),
    "target_passage_tokens": (300, "long paragraph"),
    "min_document_frequency": (1, "phrases"),
    "min_documents_for_pruning": (200, "phrases"),
    "min_collocation_score": (1.1, "phrases"),
    "min_phrase_count": (200, "phrases"),
    "max_phrase_words": (2, "phrases"),
    "max_phrase_fraction": (0, "phrases"),
    "max_pretokenized_phrase_fraction": (0, "token lists"),
    "max_phrase_sample_tokens": (10, "phrases"),
    "min_english_stop_word_fraction": (0, "german"),
    "min_language_probability": (1.1, "german"),
    "min_language_distinct_words": (1, "keywords"),
    "min_keyword_language_probability": (0, "keywords"),
    "max_keyword_non_ascii_fraction": (-1, "keywords"),
    "min_keyword_length_ratio": (2, "keywords"),
    "min_foreign_stop_word_fraction": (1, "bilingual"),
    "min_foreign_stop_word_tokens": (20, "bilingual"),
    "min_foreign_document_fraction": (0.5, "bilingual"),
    "min_foreign_stop_words": (20, "bilingual"),
    "min_clause_fraction_of_script": (1, "chinese"),
    "min_clause_fraction_of_corpus": (1, "chinese"),
    "max_short_text_words": (30, "short near-duplicates"),
    "min_shared_bigram_fraction": (0.9, "short near-duplicates"),
    "max_unshared_bigrams": (1, "short near-duplicates"),
    "max_unshared_bigram_fraction": (0, "long near-duplicates"),
    "minhash_band_count": (1, "many near-duplicates"),
    "minhash_band_size": (100, "short near-duplicates"),
    "repeated_ngram_words": (30, "short near-duplicates"),
    "min_full_weight_passages": (1, "weights"),
    "full_weight_passage_divisor": (200, "weights"),
    "window_length_quantile": (1, "short near-duplicates"),
    "min_window_words": (30, "short near-duplicates"),
    "max_window_words": (10, "short near-duplicates"),
}


def summarize_vectorization(texts, config):
    with warnings.catch_warnings(action="ignore"):
        vectorizer, corpus = fit_vectorizer(texts, ("english" if len(texts) > 1 else "auto",), config=config)
    assert vectorizer.config is corpus.config is config
    assert len(corpus.raw_passages) == len(corpus.passages)
    assert vectorizer.transform(texts, find_duplicates=True).metadata.equals(corpus.metadata)
    documents = to_string_array(text if isinstance(text, str) else "" for text in texts)
    return (
        tokenize_chunk(
            extend_cleaner(TextCleaner(config=config), documents), documents
        ).raw_tokens.to_lists(),
        vectorizer,
        corpus.passage_offsets.tolist(),
        corpus.metadata.duplicate_group.nunique(),
        remove_repeated_ngrams(corpus.passages, config).lengths.tolist(),
        compute_rare_word_weights(corpus.passages, config).tolist(),
        choose_window_width(corpus, config),
    )


@pytest.mark.parametrize("name", [field.name for field in fields(TextConfig)])
def test_config_field_changes_vectorization(name):
    value, input_name = CASES[name]
    texts = INPUTS[input_name]
    assert summarize_vectorization(texts, TextConfig(**{name: value})) != summarize_vectorization(
        texts, TextConfig()
    )
