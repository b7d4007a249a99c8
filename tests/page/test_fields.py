"""Typing a Pokémon: completion, the keyboard, errors and links."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.page.player import (
    MARKUP,
    PIDGEY,
    PREDICTIONS,
    button,
    card,
    field,
    pasted,
    unfold,
    verdict_row,
    visit,
)


def test_every_example_on_the_first_screen_gives_an_answer(page):
    visit(page)
    expect(page.get_by_role("contentinfo")).to_contain_text("fan project")
    expect(page.get_by_role("link", name="API docs")).to_have_attribute("href", "docs")
    for title in ["Machop, CP 600", "Eevee, CP 520", "Mudkip, CP 427", "Swablu"]:
        page.locator(".examples a", has_text=title.split(", ")[-1]).click()
        expect(page.locator("#answer-title")).to_have_text(title)
        page.get_by_role("link", name="Clear").click()


def test_names_are_completed_in_the_language_typed(page):
    visit(page)
    for typed, option, name in [
        ("rouc", "Roucool Pidgey", "Pidgey"),
        ("イーブ", "イーブイ Eevee", "Eevee"),
        ("이상해씨", "이상해씨 Bulbasaur", "Bulbasaur"),
        ("goupix", "Goupix Alolan Vulpix", "Alolan Vulpix"),
    ]:
        field(page, "Species").fill(typed)
        page.get_by_role("option", name=f"{option} #").click()
        expect(page.locator("#answer-title")).to_have_text(name)


def test_completing_a_name_keeps_its_status(page):
    visit(page, cp=618)
    for typed, completed in [
        ("Shadow Machop", "Shadow Machop"),
        ("Machoc obscur", "Machoc obscur"),
        ("Shadow Mach", "Shadow Machop"),
        ("Macho obscur", "Shadow Machop"),
        ("Lucky Macho", "Lucky Machop"),
    ]:
        field(page, "Species").fill(typed)
        expect(page.get_by_role("option", name="Machop", selected=True)).to_be_visible()
        page.keyboard.press("Tab")
        expect(field(page, "Species")).to_have_value(completed)
    expect(verdict_row(page, "Machamp")).to_contain_text("1495–1497")


@pytest.mark.parametrize("key", ["Tab", "Enter"])
def test_a_name_with_unknown_words_is_kept_and_explained(page, key):
    for typed, message in [
        ("Party Hat Pikachu", "it may not evolve"),
        ("Eevee flower crown", "it may not evolve"),
        ("Galarian Vulpix", "Did you mean Vulpix or Alolan Vulpix?"),
    ]:
        visit(page)
        field(page, "Species").fill(typed)
        expect(page.get_by_role("listbox")).to_be_visible()
        page.keyboard.press(key)
        page.keyboard.type("400")
        expect(field(page, "CP")).to_have_value("400")
        expect(field(page, "Species")).to_have_value(typed)
        expect(page.locator("#species-error")).to_contain_text(message)
        expect(page.locator(".verdict")).to_have_count(0)


def test_a_guess_can_be_chosen_on_purpose(page):
    visit(page)
    species = field(page, "Species")
    for arrow, chosen in [("ArrowDown", "Vulpix"), ("ArrowUp", "Alolan Vulpix")]:
        species.fill("Galarian Vulpix")
        expect(page.get_by_role("listbox")).to_be_visible()
        page.keyboard.press(arrow)
        page.keyboard.press("Tab")
        expect(species).to_have_value(chosen)
    species.fill("Shadow Pidgy")
    page.get_by_role("option", name="Pidgey").click()
    expect(species).to_have_value("Shadow Pidgey")


def test_an_input_methods_enter_picks_no_suggestion(page):
    visit(page)
    species = field(page, "Species")
    species.fill("ピカ")
    expect(species).to_have_attribute("aria-expanded", "true")
    species.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(species).to_have_value("ピカ")
    expect(species).to_be_focused()


def test_the_keyboard_alone_gets_an_answer(page):
    visit(page)
    button(page, "Whole box").press("Tab")
    page.keyboard.type("pidg")
    expect(page.get_by_role("option", name="Pidgey", selected=True)).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("option", name="Pidgeotto", selected=True)).to_be_visible()
    expect(field(page, "Species")).to_have_attribute("aria-activedescendant", "suggestion-1")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(field(page, "CP")).to_be_focused()
    expect(field(page, "CP")).to_have_css("outline-style", "solid")
    page.keyboard.type("366")
    page.keyboard.press("Tab")
    page.keyboard.type("81")
    expect(card(page, "Pidgeotto")).to_contain_text("Possible 656–695")
    expect(page.locator("#verdicts .name")).to_have_text(["Pidgeotto", "Pidgeot", "Mega Pidgeot"])


def test_a_second_pokemons_cp_replaces_the_firsts(page):
    visit(page, species="Machop", cp=800)
    for name, key, cp in [("Pidgey", "Tab", "500"), ("Zubat", "Enter", "300")]:
        field(page, "Species").fill(name)
        expect(page.get_by_role("option", name=name, selected=True)).to_be_visible()
        page.keyboard.press(key)
        page.keyboard.type(cp)
        expect(page.locator("#answer-title")).to_have_text(f"{name}, CP {cp}")


def test_a_misspelt_name_takes_the_last_result_away(page):
    visit(page, species="Machop", cp=800)
    field(page, "Species").fill("Pidgy")
    expect(page.get_by_role("option", name="Pidgey")).to_be_visible()
    expect(page.locator("#verdicts")).to_have_text("Choose a species for a prediction.")
    expect(page.locator("#results")).to_be_empty()
    page.keyboard.press("Escape")
    expect(page.locator("#species-error")).to_contain_text("Did you mean Pidgey?")


def test_errors_appear_beside_their_field(page):
    for state, label, message in [
        ({"species": ".."}, "Species", "Unknown species"),
        ({"species": MARKUP}, "Species", re.escape(MARKUP)),
        ({"cp": 779}, "CP", "778"),
        ({"cp": "many"}, "CP", "whole number"),
        ({"hp": 99}, "HP", "Its HP would be"),
        ({"stardust": 7}, "Stardust", "No power-up costs"),
        ({"level": 70}, "Level", "1 to 51"),
        ({"attack": 16, "defense": 1, "stamina": 1}, "Atk IV", "0 to 15"),
        ({"iv_floor": 16}, "Lowest IV", "^The lowest IV is"),
        ({"shadow": 1, "lucky": 1}, "Shadow", "cannot also be"),
        ({"purify": 1, "model": "svr"}, "Purify first", "^Purifying needs .* formula"),
        ({"power_up_to": 2}, "Power up to", "past 2"),
        ({"model": "absent"}, "Model", "absent"),
    ]:
        visit(page, **PIDGEY | state)
        expect(field(page, label)).to_have_accessible_description(re.compile(message))
        expect(field(page, label)).to_have_attribute("aria-invalid", "true")
        expect(page.locator(".error:visible")).to_have_count(1)
        expect(page.locator("main img, .verdict")).to_have_count(0)


def test_half_typed_input_is_no_error_until_the_player_pauses(page):
    page.clock.install(time=0)
    visit(page, species="Pidgey")
    page.clock.pause_at(3600)
    field(page, "CP").fill("3")
    with page.expect_response(PREDICTIONS) as refusal:
        page.clock.run_for(500)
    refusal.value.finished()
    expect(page.locator("#cp-error")).to_be_empty()
    page.clock.run_for(1000)
    expect(page.locator("#cp-error")).to_contain_text("cannot have CP 3")
    field(page, "CP").fill("366")
    page.clock.run_for(500)
    expect(page.locator("#cp-error")).to_be_empty()


def test_an_error_waits_for_the_end_of_a_click(page):
    visit(page, species="Pidgey")
    unfold(page)
    field(page, "Atk IV").fill("1")
    before = field(page, "Lucky").bounding_box()
    page.mouse.move(before["x"] + 5, before["y"] + 5)
    page.mouse.down()
    expect(field(page, "Atk IV")).not_to_be_focused()
    assert field(page, "Lucky").bounding_box() == before
    page.mouse.up()
    expect(field(page, "Lucky")).to_be_checked()
    expect(page.locator("#ivs-error")).to_contain_text("all three")


def test_fields_that_are_folded_away_are_named(page):
    visit(page, species="Machop", cp=618, lucky=1, power_up_to=30)
    expect(page.locator("#more summary")).to_contain_text(
        "Lucky, Power up to 30", use_inner_text=True
    )


@pytest.mark.parametrize("is_secure", [True, False])
def test_the_copied_link_gives_the_same_result(page, is_secure):
    if not is_secure:
        page.add_init_script("delete Navigator.prototype.clipboard")
    visit(page, species="Nidoran♀", model="gam")
    field(page, "CP").fill("400")
    unfold(page)
    field(page, "Lucky").check()
    expect(card(page, "Nidorina")).to_be_visible()
    button(page, "Copy link").click()
    expect(page.get_by_role("status")).to_contain_text("Copied")
    expect(page.locator("#share")).to_be_focused()

    link = pasted(page)
    state = {"species": "Nidoran♀", "cp": "400", "lucky": "1", "model": "gam"}
    assert dict(parse_qsl(urlsplit(link).query)) == state
    page.goto(link)
    expect(page.locator("#answer-title")).to_have_text("Lucky Nidoran♀, CP 400")
    expect(field(page, "Lucky")).to_be_checked()
    expect(field(page, "Model")).to_have_value("gam")
