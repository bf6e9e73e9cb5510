import base64
import gzip
import itertools
import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from conftest import generate_planted_texts
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.expected_conditions import text_to_be_present_in_element
from selenium.webdriver.support.wait import WebDriverWait

from dedicom import TopicModel, TopicTree, report
from dedicom.cli import main
from dedicom.reporting.contact_masking import mask_contact_details

# Malformed, so that text normalization does not strip it as tags.
HTML_INJECTION = "</script ?><img src=x onerror=alert(1) b><a href='x' b>$1 &amp; #%"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A browser page that fails the test on a script error, a dialog or a network request."""
    page, violations = browser.new_page(), []
    page.on("pageerror", lambda error: violations.append(error))
    page.on("dialog", lambda dialog: violations.append(dialog))
    page.on("request", lambda request: request.url.startswith("http") and violations.append(request.url))
    yield page
    page.close()
    assert not violations


def open_report(page, path, url_hash=""):
    page.goto(path.as_uri() + url_hash)
    page.wait_for_selector("body[data-ready]")
    return page


def expand_embedded_data(html):
    """Return `html` followed by the decompressed JSON that it embeds."""
    encoded_json = re.findall(r'application/gzip">(.*?)<', html)
    return html + "".join(gzip.decompress(base64.b64decode(blob)).decode() for blob in encoded_json)


@pytest.fixture(scope="module")
def reviews():
    """Reviews whose share of the bee topic rises with the rating. At rating 5 it co-occurs with the film topic."""
    rng = np.random.default_rng(0)
    rating = np.arange(1500) % 5 + 1
    mixtures = np.eye(4)[[rng.choice(4, p=np.array([r, 3, 3, 2]) / (r + 8)) for r in rating]] + 0.02
    mixtures[:, 2] += 0.4 * (mixtures[:, 0] > 1) * (rating == 5)
    suffixes = [
        f" Hong Kong. Write to u{i}@example.org or 555-010-{i:04}" * (i % 4 == 0) for i in range(1500)
    ]
    table = pd.DataFrame({"text": np.char.add(generate_planted_texts(mixtures), suffixes), "rating": rating})
    table.loc[:3, "text"] += " Zebulon"
    return table


def run_fit_command(table, directory, *options):
    table.to_csv(directory / "reviews.csv", index=False)
    arguments = [
        "fit",
        directory / "reviews.csv",
        "-k",
        4,
        "--by",
        "rating",
        "--out",
        directory / "out",
        *options,
    ]
    assert CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False).exit_code == 0
    return directory / "out"


@pytest.fixture(scope="module")
def output_directory(reviews, tmp_path_factory):
    return run_fit_command(reviews, tmp_path_factory.mktemp("report"))


def test_displayed_estimates_match_csv_outputs(page, output_directory, reviews):
    open_report(page, output_directory / "report.html", "#topic=2&slice=4")
    row = pd.read_csv(output_directory / "trends.csv").query("topic == 2 and slice == 4").iloc[0]
    expect(page.locator("#share")).to_have_text(
        f"{row.share:.1%} ({row.low:.1%} to {row.high:.1%}) of the text in rating 4."
    )
    findings = page.inner_text("#findings")
    assert "reviews.csv, by rating" in findings and not re.search(
        r"slice|node|\bq\b|rose", page.inner_text("header") + page.inner_text("#app")
    )

    relations = (
        pd.read_csv(output_directory / "relations.csv").query("slice == 4").set_index(["source", "target"])
    )
    titles = page.locator("#relations title").all_text_contents()
    pairs = [
        re.fullmatch(r"(\d) .* with (\d) .*: (.*)", title).groups() for title in titles if " with " in title
    ]
    for b, c, displayed_estimate in pairs:
        row = relations.loc[int(b), int(c)]
        assert displayed_estimate == f"{row.affinity:.2f} ({row.low:.2f} to {row.high:.2f})"
    assert len(pairs) >= 6

    page.select_option("#versus", "1")
    largest_difference = (
        TopicModel.load(output_directory / "model.dedicom").compare(4, 1).sort_values("difference").iloc[-1]
    )
    expect(page.locator("#differences-table tbody tr").first).to_contain_text(
        f"+{100 * largest_difference.difference:.1f}"
    )
    assert (sources := page.locator("#panel cite").all_text_contents())
    for source in sources:
        rating, row = re.fullmatch(r"(\d) · reviews.csv, row (\d+)", source).groups()
        assert reviews.rating[int(row) - 1] == int(rating) in (1, 4)


def test_change_link_selects_pair_and_supports_history(page, output_directory):
    open_report(page, output_directory / "report.html")
    page.locator("#closer-table tbody tr").first.locator("a").last.press("Enter")
    expect(page.locator("#affinity")).to_contain_text("Affinity in rating 5")
    words = {word[:3] for word in page.locator("#panel blockquote mark").all_text_contents()}
    assert {"bee", "fil"} <= words and "+" in page.inner_text("#word-pairs")
    page.reload()
    expect(page.locator("#slice")).to_have_value("5")
    page.go_back()
    expect(page.locator("#share")).to_contain_text("in all documents")


@pytest.mark.parametrize(
    ("query", "expected_term"), [("Hong Kong", "hong kong"), ("BEEAU,", "beeau"), ("beeaus", "beeau")]
)
def test_search_matches_case_punctuation_and_plural_variants(page, output_directory, query, expected_term):
    open_report(page, output_directory / "report.html").fill("#word", query)
    page.keyboard.press("Enter")
    expect(page.locator("#panel h2").first).to_have_text(f"“{expected_term}”")
    if expected_term == "beeau":
        assert "bee" in page.inner_text("#term-summary") and "goal" not in page.inner_text("#term-summary")


def test_tables_sort_and_filter_and_figures_download(page, output_directory):
    open_report(page, output_directory / "report.html", "#slice=2")
    page.click("#topics-table th:has-text('Share') button")
    page.click("#topics-table th:has-text('Share') button")
    shares = [float(text[:-1]) for text in page.locator("#topics-table td:nth-child(3)").all_text_contents()]
    assert shares == sorted(shares)
    page.fill("#topics-filter", "BEE")
    expect(page.locator("#topics-table tbody tr")).to_have_count(1)
    with page.expect_download() as download:
        page.locator("#relations figcaption button").last.click()
    with page.expect_download() as png_download:
        page.locator("#relations figcaption button", has_text="PNG").last.click()
    assert Image.open(png_download.value.path()).convert("L").getextrema()[0] < 100
    text = " ".join(ElementTree.parse(download.value.path()).getroot().itertext())
    assert (
        "The affinity of each pair" in text and "rating 2" in text and "1 " in text and "reviews.csv" in text
    )


def test_report_renders_in_narrow_viewport_and_without_javascript(page, browser, output_directory):
    page.set_viewport_size({"width": 390, "height": 800})
    open_report(page, output_directory / "report.html", "#slice=2&versus=3")
    assert (
        page.evaluate("document.documentElement.scrollWidth") == 390 and page.locator(".overflowing").count()
    )
    scriptless_page = browser.new_context(java_script_enabled=False).new_page()
    scriptless_page.goto((output_directory / "report.html").as_uri())
    assert "Scripts are off" in scriptless_page.inner_text(
        "header"
    ) and "largest" in scriptless_page.inner_text("header")


def test_report_masks_contacts_and_omits_rare_words(output_directory, reviews, tmp_path):
    html = expand_embedded_data((output_directory / "report.html").read_text(encoding="utf-8"))
    assert "quotes documents" in html and "[e-mail]" in html and not re.search(r"@example\.org|555-010", html)
    no_text_directory = run_fit_command(reviews, tmp_path, "--no-text")
    html = expand_embedded_data((no_text_directory / "report.html").read_text(encoding="utf-8"))
    assert (
        "zebulon" in TopicModel.load(output_directory / "model.dedicom").vocabulary_
        and "zebulon" not in html.lower()
    )
    assert "quotes documents" not in html and "[e-mail]" not in html
    assert "text" not in pd.read_csv(no_text_directory / "documents.csv")


def test_labels_omit_rare_words_without_texts():
    model = TopicModel(2).fit(
        ["zebulon gout clinic"] * 1
        + [f"gout clinic zebulon {word}" for word in ("ache", "toe")]
        + generate_planted_texts(np.eye(4)[[0] * 20])
    )
    assert "zebulon" in " ".join(model.labels_) and "zebulon" not in expand_embedded_data(report(model).html)


@pytest.mark.parametrize(
    "number", ["(555) 010-4477", "555.010.4477", "+33 6 12 34 56 78", "07700900123", "030/1234567"]
)
def test_phone_numbers_are_masked(number):
    assert mask_contact_details(f"Call {number}, please.") == "Call [number], please."


def test_markup_in_labels_is_escaped(page, news, tmp_path):
    slices = pd.Series(news.date.replace("2020-04-25", HTML_INJECTION), name=HTML_INJECTION)
    texts = HTML_INJECTION + " " + news.text
    model = TopicModel(4, directed=True).fit(texts, slices=slices).rename({1: HTML_INJECTION, 2: "__proto__"})
    report(model, tmp_path / "r.html", texts=texts)
    open_report(page, tmp_path / "r.html").select_option("#slice", HTML_INJECTION)
    expect(page.locator("#share")).to_contain_text(HTML_INJECTION)
    assert page.locator("img, svg a").count() == 0 and HTML_INJECTION in page.inner_text("#panel h2")
    assert page.locator("#panel blockquote").first.text_content().startswith(HTML_INJECTION[:40])


def test_small_slices_are_reported_as_not_tested(page, news, tmp_path):
    with pytest.warns(UserWarning, match="not tested"):
        model = TopicModel(4).fit(news.text, slices=2000 + np.arange(600) % 60)
    report(model, tmp_path / "r.html")
    open_report(page, tmp_path / "r.html", "#slice=2059")
    assert "too few documents to test" in page.inner_text("#findings") and "not tested" in page.inner_text(
        "#share"
    )
    assert "None is clear" not in page.inner_text("#changes") and page.locator("#slice option").count() == 61


def test_links_work_in_notebook_iframe(page, model, news):
    page.set_content(report(model, texts=news.text)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#topics-table a").nth(2).click()
    expect(frame.locator("#panel h2")).to_have_text(f"3 {model.labels_[2]}")


def test_tree_report_scopes_views_to_branches(page, news, tmp_path):
    tree = TopicTree(n_topics=range(2, 7), fixed={"1": 2}).fit(news.text, slices=news.date)
    tree.model().rename({1: HTML_INJECTION})
    report(tree, tmp_path / "r.html", texts=news.text)
    open_report(page, tmp_path / "r.html")
    assert "is the largest number that comes within" in page.locator(".reason").first.text_content()
    page.locator(".subtree .subtree a").last.click()
    expect(page.locator("#panel h2")).to_contain_text("1.2 ")
    rows = [int(text.split("row ")[1]) for text in page.locator("#panel cite").all_text_contents()]
    assert rows and all(path.startswith("1.") for path in tree.predict(news.text[rows]))
    expect(page.locator("#share")).to_contain_text("of the text in branch 1.")
    assert f"{tree.sizes_['1.2']} of the tree's 600 documents" in page.inner_text("#panel")
    assert f"In branch 1: {tree.sizes_['1']} documents" in page.inner_text("#topics")
    assert page.locator("#trends svg").count() == 3 and page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [("beeauing", "another form"), ("U.S.", "Single letters"), ("beeau goalau", "fixed phrases")],
)
def test_search_explains_missing_terms(page, output_directory, query, expected_message):
    open_report(page, output_directory / "report.html").fill("#word", query)
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text(expected_message)
    page.select_option("#slice", "2")
    expect(page.locator("#word")).to_have_value("")


def test_downloaded_names_are_accepted_by_fit_command(page, output_directory, reviews, tmp_path):
    open_report(page, output_directory / "report.html").fill("#name", name := '=Größe, "<b>')
    page.keyboard.press("Enter")
    for selector in ("#findings", "#topics svg", "#trends", "#pairs-table"):
        expect(page.locator(selector).first).to_contain_text(name)
    page.reload()
    with page.expect_download() as download:
        page.click("#save-names")
    download.value.save_as(names_path := tmp_path / "names.csv")
    assert "\"'=" in names_path.read_text("utf-8")
    assert (
        TopicModel.load(run_fit_command(reviews, tmp_path, "--names", names_path) / "model.dedicom").labels_[
            0
        ]
        == name
    )
    arguments = ["fit", tmp_path / "reviews.csv", "-k", 2, "--names", names_path, "--out", tmp_path / "two"]
    assert "does not have" in CliRunner().invoke(main, list(map(str, arguments))).output


def test_score_report_shows_other_and_emerging_topics(page, dedicom, output_directory, reviews, tmp_path):
    flu_texts = [
        " ".join(np.random.default_rng(i).choice([f"flu{a}{b}" for a in "abc" for b in "uvwx"], 9))
        for i in range(200)
    ]
    pd.concat([reviews, pd.DataFrame({"text": flu_texts, "rating": 2})]).to_csv(tmp_path / "new.csv")
    assert (
        dedicom(
            "score",
            output_directory / "model.dedicom",
            tmp_path / "new.csv",
            "--by",
            "rating",
            "--out",
            tmp_path / "o",
        ).exit_code
        == 0
    )
    open_report(page, tmp_path / "o/report.html", "#word=fluau")
    expect(page.locator("#term-summary")).to_contain_text(
        f"in {sum('fluau' in text for text in flu_texts)} of 1,700"
    )

    page.select_option("#topic", "other")
    page.select_option("#slice", "2")
    expect(page.locator("#other-words")).to_contain_text("rating 2: flu")
    assert "flu" in page.inner_text("#panel blockquote") and page.locator("#drift figure svg").count() == 1
    page.click("#emerging-table a")
    expect(page.locator("#panel h2")).to_contain_text("new.1 flu")
    assert "flu" in page.inner_text("#panel blockquote mark")


def test_report_shows_validation_and_methods(page, news, tmp_path):
    model = TopicModel(4, stop_words=["zebulon"]).fit(news.text, slices=news.date).rename({1: "Mine"})
    sheet = model.coding_sheet(news.text, 200).assign(Mine=news.subject == 1)
    html = report(model, tmp_path / "r.html", codes=sheet).html
    open_report(page, tmp_path / "r.html")
    assert (
        f"{model.validate(sheet).f1[0]:.2f} (" in page.inner_text("#validation-table")
        and page.locator("#validation svg").count() == 1
    )
    assert (
        'to "Mine"' in page.inner_text("#methods")
        and "zebulon" not in html
        and "zebulon" in report(model, texts=news.text).html
    )


def test_skip_link_comparison_scroll_and_print_mode_work(page, news, tmp_path):
    report(TopicModel(8).fit(news.text, slices=news.date), tmp_path / "r.html")
    open_report(page, tmp_path / "r.html").keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    page.locator("#pairs-table").scroll_into_view_if_needed()
    page.select_option("#versus", "2020-04")
    expect(page.locator("#comparison h2")).to_be_in_viewport()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#pairs-table tbody tr")).to_have_count(28)


def test_report_is_interactive_in_firefox(output_directory):
    """Playwright drives only its own build of Firefox, so Selenium tests the main interactions."""
    if not (driver := shutil.which("geckodriver")):
        pytest.skip("Firefox and geckodriver are not installed.")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.preferences.update(
        {"browser.download.folderList": 2, "browser.download.dir": str(output_directory.parent)}
    )
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:

        def wait_for_text(selector, text):
            WebDriverWait(firefox, 20).until(text_to_be_present_in_element(("css selector", selector), text))

        firefox.get((output_directory / "report.html").as_uri() + "#slice=4&versus=1")
        wait_for_text("#share", "of the text in rating 4")
        wait_for_text("#comparison h2", "compared with rating 1")
        firefox.find_element("id", "name").send_keys(" and mine", Keys.ENTER)
        wait_for_text("#topics-table", "and mine")
        firefox.find_element("id", "word").send_keys("Hong Kong", Keys.ENTER)
        wait_for_text("#panel blockquote mark", "Hong Kong")
        firefox.find_element("css selector", "#panel figcaption button").send_keys(Keys.ENTER)
        assert WebDriverWait(firefox, 20).until(
            lambda _: [path for path in output_directory.parent.glob("*.png") if path.stat().st_size]
        )


def rename_topic(page, topic, name):
    page.select_option("#topic", str(topic))
    expect(page.locator("#panel h2")).to_contain_text(f"{topic} ")
    page.fill("#name", name)
    page.keyboard.press("Enter")
    expect(page.locator("#topics-table")).to_contain_text(name)


def download_names(page, delay=0):
    with page.expect_download() as download:
        page.click("#save-names", delay=delay)
    return pd.read_csv(download.value.path()).set_index("topic").label.to_dict()


def test_navigation_keeps_topic_names(page, output_directory):
    initial_length = open_report(page, output_directory / "report.html").evaluate("history.length")
    rename_topic(page, 1, "First")
    rename_topic(page, 2, "Second")
    links = page.locator("#findings a").all()
    assert len(links) >= 3
    for link in links:
        href = link.get_attribute("href")
        link.click()
        expect(page).to_have_url((output_directory / "report.html").as_uri() + href)
        assert "First" in href and "Second" in href
        expect(page.locator("#topics-table")).to_contain_text(re.compile("First.*Second"))
    page.evaluate(f"history.go({initial_length} - history.length)")  # The entry from before the first rename.
    expect(page).to_have_url(re.compile("#names=.*First.*Second"))
    page.reload()
    assert download_names(page) == {1: "First", 2: "Second"}

    page.fill("#name", "")
    assert download_names(page) == {2: "Second"}
    page.goto((output_directory / "report.html").as_uri() + "#names=3%3DPasted")
    expect(page.locator("#topics-table")).to_contain_text(re.compile("Second.*Pasted"))


@pytest.mark.parametrize("delay", [0, 150])  # Milliseconds between mousedown and mouseup.
def test_click_after_rename_applies_both_actions(page, output_directory, delay):
    open_report(page, output_directory / "report.html").fill("#name", "First")
    assert download_names(page, delay) == {1: "First"}
    page.fill("#name", "Changed")
    page.locator("#topics-table a").nth(1).click(delay=delay)
    expect(page.locator("#panel h2")).to_contain_text(re.compile("^2 "))
    page.fill("#name", "Second")
    assert download_names(page, delay) == {1: "Changed", 2: "Second"}
    page.fill("#name", "Last")
    page.locator("#findings a[href*=other]").click(delay=delay)
    expect(page.locator("#panel h2")).to_contain_text("Other")
    expect(page.locator("#topics-table")).to_contain_text(re.compile("Changed.*Last"))


def test_finding_link_keeps_names_in_notebook_iframe(page, model):
    page.set_content(report(model)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#name").fill("First")
    frame.locator("#findings a[href*=other]").click()
    expect(frame.locator("#panel h2")).to_contain_text("Other")
    expect(frame.locator("#topics-table")).to_contain_text("First")


def parse_views(html):
    encoded_json = re.search(r'id="data" type="application/gzip">(.*?)<', html)[1]
    return json.loads(gzip.decompress(base64.b64decode(encoded_json)))["views"]


def get_frequencies(view):
    return dict(zip(view["vocabulary"]["words"], view["vocabulary"]["frequencies"], strict=True))


def count_matches(texts, term):
    return int(pd.Series(texts).str.contains(rf"\b{term}\b", case=False).sum())


@pytest.fixture(scope="module")
def phrase_texts(news):
    """Texts with nested and overlapping phrases, a word that is only in a phrase, and copies."""
    rng = np.random.default_rng(0)
    terms = ["George Floyd", "New York", "New York Times", "Hong Kong", "mental health", "health care"]
    terms += ["Floyd", "York", "mental health care", "Covid-19", "Covid"]
    probabilities = [0.3] * 6 + [0.05, 0.02, 0.005, 0.2, 0.02]
    texts = [
        ", ".join([text, *np.compress(rng.random(len(terms)) < probabilities, terms)]) for text in news.text
    ]
    texts[0] += ", Zebulon"
    texts[1] += ", Zebulon"
    return pd.Series(texts + texts[:1] * 6 + texts[2:40])


@pytest.fixture(scope="module")
def phrase_model(phrase_texts):
    with pytest.warns(UserWarning, match="repeat"):
        model = TopicModel(4).fit(phrase_texts)
    assert {"george floyd", "floyd", "hong kong", "health care"} <= set(model.vocabulary_)
    assert "kong" not in model.vocabulary_
    return model


def test_term_counts_match_regex_search(page, phrase_model, phrase_texts, tmp_path):
    html = report(phrase_model, tmp_path / "r.html", texts=phrase_texts).html
    actual = get_frequencies(parse_views(html)["root"])
    assert {"floyd", "york", "kong", "new york", "health care", "mental health", "covid"} <= actual.keys()
    assert actual == {term: count_matches(phrase_texts, term) for term in actual}
    open_report(page, tmp_path / "r.html", "#word=kong")
    expect(page.locator("#term-summary")).to_contain_text(f"is in {actual['kong']} of 644 documents.")
    expect(page.locator("#panel blockquote mark").first).to_have_text("Kong")


def test_term_counts_without_texts_are_lower_bounds(page, phrase_model, phrase_texts, tmp_path):
    phrase_model.save(tmp_path / "model.dedicom")
    html = report(TopicModel.load(tmp_path / "model.dedicom"), tmp_path / "r.html").html
    bounds = get_frequencies(parse_views(html)["root"])
    assert all(5 <= bound <= count_matches(phrase_texts, term) for term, bound in bounds.items())
    assert bounds["kong"] == count_matches(phrase_texts.drop_duplicates(), "kong")
    assert bounds["floyd"] == count_matches(phrase_texts.drop_duplicates(), "george floyd")
    open_report(page, tmp_path / "r.html", "#word=floyd")
    expect(page.locator("#term-summary")).to_contain_text(f"in at least {bounds['floyd']} of 644 documents.")


def test_report_without_quotes_has_exact_counts_and_omits_duplicated_rare_words(phrase_model, phrase_texts):
    html = report(phrase_model).html
    assert get_frequencies(parse_views(html)["root"])["floyd"] == count_matches(phrase_texts, "floyd")
    assert count_matches(phrase_texts, "zebulon") == 8 and "zebulon" in phrase_model.vocabulary_
    assert "zebulon" not in expand_embedded_data(html).lower() and "quotes documents" not in html


def test_branch_term_counts_use_branch_documents(phrase_texts):
    tree = TopicTree(n_topics=[4], fixed={"1": 2}).fit(phrase_texts)
    branch_texts = phrase_texts[[path.startswith("1.") for path in tree.predict(phrase_texts)]]
    actual = get_frequencies(parse_views(report(tree, texts=phrase_texts).html)["1"])
    assert "kong" in actual and actual == {term: count_matches(branch_texts, term) for term in actual}


@pytest.mark.parametrize("options", [[], ["--no-text"]])
def test_score_report_term_counts_agree_across_views(page, dedicom, phrase_texts, tmp_path, options):
    TopicModel(11).fit(phrase_texts[:600]).save(tmp_path / "model.dedicom")
    rng = np.random.default_rng(0)
    flu_words = [f"flu{a}{b}" for a in "abc" for b in "uvwx"]
    flu_texts = [" ".join(rng.choice(flu_words, 12)) for _ in range(150)]
    texts = pd.Series([*phrase_texts, *flu_texts, *flu_texts[:50]], name="text")
    texts.to_csv(tmp_path / "new.csv", index=False)
    arguments = [tmp_path / "model.dedicom", tmp_path / "new.csv", "--out", tmp_path / "out", *options]
    assert dedicom("score", *arguments).exit_code == 0
    html = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    for node in ("root", "new"):
        actual = get_frequencies(parse_views(html)[node])
        assert actual == {term: count_matches(texts, term) for term in actual}
        open_report(page, tmp_path / "out/report.html", f"#node={node}&word=fluau")
        expect(page.locator("#term-summary")).to_contain_text(f"is in {actual['fluau']} of 844 documents.")
    assert not options or "zebulon" not in expand_embedded_data(html).lower()
    expect(page.locator("#drift-table tbody tr")).to_have_count(12)
    expect(page.locator("#drift-table tbody tr").last).to_contain_text("Other")


def test_comparison_includes_other(page, news, tmp_path):
    rng = np.random.default_rng(0)
    groups = np.array(["a", "b", "c"])[np.arange(600) % 3]
    noise = [" ".join(map("".join, rng.choice(list("bcdfghklmnp"), (20, 8)))) for _ in groups]
    texts = np.where((groups == "b") & (rng.random(600) < 0.4), noise, news.text).tolist()
    model = TopicModel(4).fit(texts, slices=groups)
    view = parse_views(report(model, tmp_path / "r.html").html)["root"]
    for first, second in itertools.combinations(range(3), 2):
        actual = np.reshape(view["comparisons"][first], (4, -1, 5))[:, second - first - 1]
        expected = model.compare("abc"[first], "abc"[second])[["difference", "low", "high", "q_value"]]
        assert np.allclose(actual[:, :4], expected.T, atol=1e-4)
        assert actual[0, 4] == pytest.approx(-expected.difference.sum(), abs=1e-4)
        assert (actual[3, 4] < 0.05) == (1 in (first, second))

    open_report(page, tmp_path / "r.html", "#slice=b&versus=a")
    row = page.locator("#differences-table tbody tr").first
    expected_points = -100 * model.compare("b", "a").difference.sum()
    expect(row).to_contain_text(re.compile(rf"^Other.*\+{expected_points:.1f}.* to .*clear$"))
    row.locator("a").click()
    expect(page.locator("#panel h2")).to_contain_text("Other")


def test_term_counts_skip_stop_phrases(phrase_texts):
    texts = phrase_texts[:600]
    model = TopicModel(4, stop_words=["George Floyd"]).fit(texts)
    actual = get_frequencies(parse_views(report(model, texts=texts).html)["root"])
    assert "george" not in actual and actual["floyd"] == count_matches(texts, "(?<!george )floyd")


def test_row_order_notices_precede_their_tables(page, tmp_path):
    subjects = np.repeat([0, 1, 2, 3] * 2, [180, 140, 140, 140, 120, 160, 160, 160])
    texts = generate_planted_texts(np.eye(4)[subjects], seed=2)
    report(TopicModel(4).fit(texts, slices=np.repeat(["low", "high"], 600)), tmp_path / "r.html")
    page.set_viewport_size({"width": 390, "height": 800})
    open_report(page, tmp_path / "r.html", "#slice=low&versus=high")
    for section in ("#comparison", "#changes"):
        notice = page.locator(f"{section} .notice")
        expect(notice).to_contain_text(re.compile("^Note on row order.*--independent.*--cluster"))
        assert notice.bounding_box()["y"] < page.locator(f"{section} table").first.bounding_box()["y"]
    expect(page.locator("#differences-table tbody tr").first).to_contain_text("ambiguous")
    line_counts = page.locator("#findings code").evaluate_all(
        "nodes => nodes.map(node => node.getClientRects().length)"
    )
    assert line_counts == [1, 1]
