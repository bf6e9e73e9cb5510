import numpy as np
import pytest
from conftest import find_subject_topic

from dedicom import plot

pytestmark = pytest.mark.filterwarnings("ignore:Slices with fewer")


def test_trends_draws_an_untested_slice_hollow_unconnected_and_outside_the_y_limits(model, news):
    bee_text = news.text[news.subject == 0].iloc[-1]
    measurement = model.measure([*news.text[:400], bee_text], [1] * 200 + [3] * 200 + [2])
    ax = plot.trends(measurement, topics=[find_subject_topic(model, "bee")]).axes[0]
    line, _, clipped_markers = ax.lines
    assert np.isnan(line.get_ydata()[1])
    assert ax.get_ylim()[1] < 0.4
    assert clipped_markers.get_fillstyle() == "none"
    assert np.isfinite(clipped_markers.get_ydata()).tolist() == [False, True, False]
    assert len(plot.compare(measurement, 1, 3).axes) == 2
