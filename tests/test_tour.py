"""The tour on the start page, and the lesson on CCA."""

from scripts import sound, visit


def test_next_walks_through_the_tour():
    page = visit("app.py")
    for _ in range(5):
        sound(page.button[-1].click().run())
    assert page.segmented_control("step").value == "6 Your own"
