import pytest
from matplotlib.font_manager import fontManager

from dedicom import TopicModel, plot
from dedicom.show import style


@pytest.mark.skipif(
    not any("cjk" in entry.fname.lower() for entry in fontManager.ttflist),
    reason="No Chinese font is installed.",
)
@pytest.mark.filterwarnings("error:Glyph")
def test_chinese_labels_have_glyphs(news):
    model = TopicModel(4).fit(news.text).rename({1: "蜜蜂"})
    assert style.render_figure(plot.topics(model), "png", 50)


def test_create_figure_leaves_the_font_manager_unchanged():
    expected = list(fontManager.ttflist)
    style._find_font_families.cache_clear()
    with style.create_figure(1, 1):
        assert fontManager.ttflist == expected
