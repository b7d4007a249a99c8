"""Phones, and the light and dark themes."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.player import (
    MACHOP,
    MUDKIP,
    button,
    field,
    find,
    in_chromium_only,
    open_box,
    verdict_row,
    visit,
)

PHONE = {"viewport": {"width": 390, "height": 720}}
SMALL_PHONE = {"viewport": {"width": 320, "height": 568}}
TOUCH = {"is_mobile": True, "has_touch": True}

# The lowest WCAG contrast ratio of any visible text.
CONTRAST = """() => {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());
  return Math.min(...[...document.querySelectorAll("body *")]
    .filter((element) => element.checkVisibility() && hasText(element))
    .map((element) => luminance(getComputedStyle(element).color) / luminance(behind(element)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def check_every_view(page):
    def check(selector):
        expect(page.locator(selector).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        assert page.evaluate(CONTRAST) >= 4.5

    for state, selector in [
        ({}, ".examples"),
        (MACHOP, ".close-up"),
        (MUDKIP | {"best_buddy": 1}, ".ranks"),
        ({"species": "Charmander", "cp": 520, "compare": 1}, ".comparison"),
        ({"species": "W" * 100}, "#species-error"),
        (MACHOP | {"level": 70}, "#level-error"),
    ]:
        visit(page, **state)
        check(selector)
    button(page, "Whole box").click()
    button(page, "Try a sample box").click()
    check(".purified .verdict")


@pytest.mark.parametrize("page", [SMALL_PHONE], indirect=True)
def test_every_view_fits_a_small_phone_and_is_legible(page):
    check_every_view(page)


@in_chromium_only
@pytest.mark.parametrize("page", [PHONE | TOUCH | {"color_scheme": "dark"}], indirect=True)
def test_every_view_is_legible_in_the_dark(page):
    check_every_view(page)
    background = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert int(re.search(r"\d+", background)[0]) < 128


@pytest.mark.parametrize(
    ("page", "species", "rows"),
    [(PHONE, "Machop", 2), (PHONE, "Poliwag", 3), (SMALL_PHONE, "Machop", 2)],
    indirect=["page"],
)
def test_every_verdict_is_in_sight_under_the_fields(page, species, rows):
    visit(page, species=species, cp=800)
    expect(page.locator("#verdicts tbody tr")).to_have_count(rows)
    expect(page.locator("#verdicts")).to_be_in_viewport(ratio=1)
    expect(field(page, "Species")).to_be_in_viewport(ratio=1)


@in_chromium_only
@pytest.mark.parametrize(
    ("page", "last", "spare"),
    [(PHONE | TOUCH, "Sylveon", 40), (SMALL_PHONE | TOUCH, "Umbreon", 0)],
    indirect=["page"],
)
def test_eevees_rows_are_in_sight_on_a_phone(page, last, spare):
    visit(page, species="Eevee", cp=520)
    row = verdict_row(page, last).bounding_box()
    assert row["y"] + row["height"] + spare <= page.viewport_size["height"]
    expect(field(page, "Species")).to_be_in_viewport(ratio=1)


@in_chromium_only
@pytest.mark.parametrize("page", [PHONE | TOUCH], indirect=True)
def test_hints_and_what_is_found_are_in_sight_on_a_phone(page):
    visit(page, species="Eevee", cp=520)
    expect(button(page, "Add IVs")).to_be_in_viewport(ratio=1)
    open_box(page, "species,cp\nEevee,520\nLapras,1480\n")
    find(page, "Lapras")
    expect(page.locator(".line")).to_have_count(1)
    expect(page.locator(".line")).to_be_in_viewport(ratio=1)


@in_chromium_only
@pytest.mark.parametrize("page", [SMALL_PHONE | TOUCH], indirect=True)
def test_enter_on_a_phone_brings_a_long_answer_into_sight(page):
    visit(page, species="Eevee")
    field(page, "CP").fill("520")
    page.keyboard.press("Enter")
    expect(page.locator("#verdicts tbody tr")).to_have_count(8)
    expect(page.locator("#verdicts tbody")).to_be_in_viewport(ratio=1)
    expect(field(page, "CP")).not_to_be_focused()
