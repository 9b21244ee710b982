import pytest
from jinja2 import UndefinedError

from scidiagedit.core.pages import data_uri, render_page


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    root = tmp_path_factory.mktemp("pages")
    templates = root / "paged" / "templates"
    templates.mkdir(parents=True)
    (root / "paged" / "__init__.py").touch()
    (templates / "page.html").write_text('{% extends "base.html" %}{% block body %}<p>{{ text }}</p>{% endblock %}')
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        yield "paged"


def test_a_page_gets_the_stylesheet_and_its_values_stay_text(package):
    page = render_page(package, "page.html", text="<b>{{ 1 + 1 }}")
    assert "<p>&lt;b&gt;{{ 1 + 1 }}</p>" in page
    assert "--accent:" in page


def test_a_forgotten_value_is_an_error_and_not_a_blank(package):
    with pytest.raises(UndefinedError):
        render_page(package, "page.html")


def test_a_picture_becomes_a_data_uri():
    assert data_uri(b"abc") == "data:image/png;base64,YWJj"
