import copy
import doctest
import inspect
import re

import pytest

from dedicom import DEDICOM, Codebook, TopicModel, TopicTree, open_corpus, plot, read_corpus, report
from dedicom.models.refitting import Refits
from dedicom.models.results import Results
from dedicom.stats.correction import Corrected
from dedicom.stats.measurement import Measurement

RESULT_CLASSES = [Measurement, Results, Corrected, Refits]
CLASSES = [TopicModel, *RESULT_CLASSES, Codebook, TopicTree, DEDICOM]
PLOT_FUNCTIONS = ["topics", "trends", "compare", "effects", "margins", "affinity", "validation", "robustness"]

PUBLIC_API = {member.__name__: member for member in [*CLASSES, read_corpus, open_corpus, report]}
PUBLIC_API |= {f"plot.{name}": getattr(plot, name) for name in PLOT_FUNCTIONS}
PUBLIC_API |= {
    f"{cls.__name__}.{name}": getattr(cls, name)
    for cls in CLASSES
    for name in vars(cls)
    if not name.startswith(("_", "set_")) and callable(getattr(cls, name))
}


def run_doctest(name, namespace):
    """Run the examples in the docstring of `name` in a copy of `namespace`, and return that copy."""
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC_API[name]), namespace, name, None, None)
    result = doctest.DocTestRunner().run(test, clear_globs=False)
    assert result.attempted and not result.failed
    return test.globs


@pytest.fixture(scope="module")
def namespace():
    """The variables that the examples in the class docstrings define."""
    variables = {}
    for cls in CLASSES:
        if cls is not Results:  # The example of its base class creates one.
            variables = run_doctest(cls.__name__, variables)
    return variables


@pytest.mark.parametrize("name", [name for name, member in PUBLIC_API.items() if member not in CLASSES])
def test_docstring_example_passes(name, namespace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_doctest(name, namespace | {"model": copy.copy(namespace["model"])})


@pytest.mark.parametrize(
    "name", [name for name, member in PUBLIC_API.items() if member not in RESULT_CLASSES]
)
def test_docstring_lists_parameters_and_return_value(name):
    docstring = inspect.getdoc(PUBLIC_API[name])
    signature = inspect.signature(PUBLIC_API[name])
    definition_terms = re.findall(r"^[\w, ]+(?= :|\n    )", docstring, re.M)
    documented_names = re.findall(r"\w+", " ".join(definition_terms))
    assert set(signature.parameters) - {"self"} <= set(documented_names)
    assert "Returns\n---" in docstring or signature.return_annotation is None


@pytest.mark.parametrize(
    ("cls", "method_name", "arguments"),
    [
        *((Measurement, name, ()) for name in ("trends", "other", "relations", "changes", "shifts", "anova")),
        (Measurement, "compare", (1960, 1970)),
        (Measurement, "effects", ("slice",)),
        (Corrected, "trends", ()),
        (Corrected, "compare", (1960, 1970)),
        (Corrected, "effects", ("slice",)),
        (TopicModel, "topics", ()),
        (TopicModel, "diagnostics", ()),
        (TopicModel, "drift", (["Cut taxes."],)),
        (TopicModel, "similar", ("tax",)),
        (TopicTree, "nodes", ()),
        (TopicTree, "stability", ()),
    ],
)
def test_docstring_lists_returned_columns(namespace, cls, method_name, arguments):
    instance = next(value for value in namespace.values() if isinstance(value, cls))
    method = getattr(instance, method_name)
    assert [column for column in method(*arguments) if f"``{column}``" not in method.__doc__] == []
