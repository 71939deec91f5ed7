"""Running a page's script without a browser."""

from streamlit.testing.v1 import AppTest

from vcca_core.paths import app_folder


def visit(script, **query):
    page = AppTest.from_file(app_folder() / "app.py", default_timeout=120)
    page.switch_page(script)
    page.query_params.update(query)
    return sound(page.run())


def sound(page):
    assert not page.exception
    return page


def pictures(page):
    return [image.url for element in page.get("image") for image in element.proto.imgs]


def described(page):
    """The alternative texts of its pictures."""
    return [image.alt for element in page.get("image") for image in element.proto.imgs]


def html(page):
    return "".join(element.proto.body for element in page.get("html"))


def labels(page):
    return [button.label for button in page.button]
