"""What the calculator says of a Pokémon, by the game's rules."""

import re

from playwright.sync_api import expect

import evocp
from evocp.inference.profile import describe_species
from tests.page.player import (
    MACHOP,
    MUDKIP,
    PIDGEY,
    PREDICTIONS,
    button,
    card,
    field,
    in_chromium_only,
    pasted,
    unfold,
    verdict_row,
    verdicts,
    visit,
)
from tests.support.doubt import doubting


def test_a_range_is_drawn_on_the_right_side_of_each_cap(page):
    visit(page, **MACHOP)
    expect(verdicts(page, "Machamp")).to_have_text(["Over", re.compile(r"\d\d% chance"), "Fits"])
    track = card(page, "Machamp").get_by_role("img")
    band = track.locator(".possible").bounding_box()
    little, great, ultra = (cap.bounding_box()["x"] for cap in track.locator(".cap").all())
    assert little < band["x"] < great < band["x"] + band["width"] < ultra
    expect(card(page, "Machamp").locator(".close-up")).to_be_visible()
    expect(card(page, "Machoke").locator(".close-up")).to_have_count(0)


def test_the_service_names_the_leagues_and_only_certainty_reads_as_none_or_all(page):
    caps = {"little": 850, "great": 999, "ultra": 1234}
    fits = {"little": 0.0001, "great": 0.9999, "ultra": 1}
    leagues = [{"name": name, "cap": cap} for name, cap in caps.items()]
    evolution = {"species": "Pidgeotto", "cp": 900, "low": 800, "high": 1000, "fits": fits}
    page.route("**/v1/leagues", lambda route: route.fulfill(json={"leagues": leagues}))
    page.route(PREDICTIONS, lambda r: r.fulfill(json={"results": [{"evolutions": [evolution]}]}))
    visit(page, **PIDGEY)
    expect(page.locator("#verdicts thead small")).to_have_text(["850", "999", "1234"])
    expect(verdicts(page, "Pidgeotto")).to_have_text(["<1% chance", ">99% chance", "Fits"])


def test_an_evolution_with_a_condition_is_not_simply_certain(page):
    visit(page, species="Ralts", cp=200)
    expect(verdicts(page, "Gardevoir")).to_have_text(["Over", "Fits", "Fits"])
    expect(verdicts(page, "Gallade")).to_have_text(["Over", "Would fit", "Would fit"])
    expect(verdict_row(page, "Gallade")).to_contain_text("Requires: male, a Sinnoh Stone")
    visit(page, species="Wurmple", cp=100)
    expect(page.locator("#verdicts")).to_contain_text("at random among Silcoon and Cascoon")
    expect(verdicts(page, "Dustox").last).to_have_text("Would fit")


def test_targets_that_come_only_by_name_are_labelled_or_refused(page):
    for state, name, text in [
        (
            {"species": "Goomy", "cp": 700},
            "Hisuian Sliggoo",
            "regular evolution. Requires: an event",
        ),
        ({"species": "Necrozma", "cp": 2104}, "Necrozma (Dusk Mane)", "a fusion with Solgaleo"),
        (PIDGEY, "Mega Pidgeot", "Temporary. Requires: Mega Energy"),
        (PIDGEY | {"shadow": 1}, "Mega Pidgeot", "cannot mega-evolve until it is purified"),
    ]:
        visit(page, **state)
        expect(verdict_row(page, name)).to_contain_text(text)


def test_it_says_why_there_is_no_evolution(page):
    for state, reason in [
        ({"species": "Combee", "cp": 200, "gender": "male"}, "A male Combee cannot evolve."),
        ({"species": "Flying Pikachu"}, "This costume cannot evolve"),
        ({"species": "Lapras"}, "Lapras does not evolve."),
        ({"species": "Lapras", "cp": 1480}, "Lapras does not evolve."),
    ]:
        visit(page, **state)
        expect(page.locator("#verdicts")).to_contain_text(reason)
    expect(verdicts(page, "Not evolved")).to_have_text(["Over", "Fits", "Fits"])


def test_a_best_buddy_is_judged_without_its_boost(page):
    visit(page, species="Machop", cp=628, attack=1, defense=15, stamina=14, best_buddy=1)
    expect(verdict_row(page, "Machamp")).to_contain_text("1562 1480 unboosted")
    expect(verdicts(page, "Machamp")).to_have_text(["Over", "Fits", "Fits"])


def test_ivs_give_each_leagues_rank_level_and_cost(page):
    visit(page, **MUDKIP)
    expect(verdict_row(page, "Swampert")).to_contain_text("Fits Rank 9")
    great = card(page, "Swampert").get_by_role("row", name="Great").get_by_role("cell")
    expect(great).to_have_text(["9 99.28%", "19", "1495", "16,400 stardust, 141 candy"])
    expect(card(page, "Marshtomp")).to_contain_text("out of 4,096")
    expect(card(page, "Marshtomp")).to_contain_text("the cost includes any evolving")
    expect(card(page, "Mudkip, not evolved").get_by_role("row", name="Little")).to_be_visible()


def test_purifying_changes_the_verdict(page):
    visit(page, species="Shadow Zubat", cp=131, attack=5, defense=12, stamina=13)
    expect(verdict_row(page, "Crobat")).to_contain_text("Crobat 561")
    unfold(page)
    field(page, "Purify first").check()
    expect(verdict_row(page, "Crobat")).to_contain_text("Crobat 1813")
    expect(verdicts(page, "Crobat")).to_have_text(["Over", "Over", "Fits"])
    expect(page.locator("#verdicts")).to_contain_text("Once purified:")


def test_a_level_and_ivs_stand_in_for_the_cp_and_can_be_powered_up(page):
    visit(page, species="Pidgey", level=15, attack=10, defense=10, stamina=10)
    expect(page.locator("#answer-title")).to_have_text("Pidgey, level 15")
    unfold(page)
    field(page, "Power up to").fill("20")
    expect(verdict_row(page, "Pidgeotto")).to_contain_text("Pidgeotto 633")
    expect(page.locator("#verdicts")).to_contain_text("Once powered up to level 20:")


def test_not_evolving_has_a_cp_after_a_plan_and_from_a_level_alone(page):
    visit(page, species="Rayquaza", level=20, iv_floor=10)
    expect(verdict_row(page, "Not evolved")).to_contain_text("2102–2191")
    visit(page, species="Azumarill", cp=805, power_up_to=40)
    expect(verdict_row(page, "Not evolved").locator(".figure b")).to_have_text(re.compile(r"\d{4}"))
    expect(page.locator("#verdicts")).not_to_contain_text("did not use")


def test_a_species_that_stays_weak_is_marked(page):
    visit(page, species="Caterpie", cp=10)
    chips = verdict_row(page, "Butterfree").locator(".verdict")
    expect(chips).to_have_text(["Fits", "Fits", "Fits but weak"])


def test_the_title_keeps_the_status_and_purifying_is_explained(page):
    for state in ({"species": "Crypto-Zubat"}, {"species": "Zubat", "shadow": 1}):
        visit(page, **state, cp=131)
        expect(page.locator("#answer-title")).to_have_text("Shadow Zubat, CP 131")
    unfold(page)
    expect(field(page, "Already purified")).to_be_visible()
    expect(page.get_by_text("takes it for a shadow now")).to_be_visible()


def test_the_level_now_and_the_possible_ivs_are_given(page):
    visit(page, **PIDGEY)
    page.get_by_text("Level 20.5–25.5 now. Possible IVs: 53").click()
    expect(page.locator(".candidates tbody tr:visible")).to_have_count(10)


def test_the_level_cap_changes_the_rank_and_is_left_out_for_a_learned_model(page):
    visit(page, species="Medicham", level=20, attack=4, defense=15, stamina=15)
    expect(verdict_row(page, "Not evolved")).to_contain_text("Rank 15")
    field(page, "Level cap").select_option("51")
    expect(verdict_row(page, "Not evolved").locator("small").first).to_have_text("Rank 1")
    visit(page, **PIDGEY, level_cap=40, model="svr")
    expect(verdict_row(page, "Pidgeotto")).to_be_visible()
    expect(field(page, "Level cap")).to_be_hidden()


@in_chromium_only
def test_nothing_provisional_reads_as_certain(page):
    model = doubting("Swampert", margin=0)
    rules, predictor = model.domain.rules, evocp.Predictor(model)

    def answer(route):
        pokemon = route.request.post_data_json["pokemon"]
        route.fulfill(json=predictor.predict_batch(pokemon, stages="all", leagues=True))

    page.route(PREDICTIONS, answer)
    mudkip = describe_species(rules, "Mudkip")
    page.route("**/v1/species/Mudkip", lambda route: route.fulfill(json=mudkip))
    visit(page, **MUDKIP)
    expect(verdicts(page, "Swampert")).to_have_text(["Likely over", *["Likely fits"] * 2])
    expect(verdict_row(page, "Swampert")).to_contain_text("Provisional")
    expect(card(page, "Swampert").first).not_to_contain_text("Exact")
    expect(verdicts(page, "Marshtomp")).to_have_text(["Over", "Fits", "Fits"])
    expect(page.locator(".cutoffs")).to_contain_text("All likely fit")


def test_cutoffs_explain_a_lower_search_and_say_nothing_of_some_where_all_fit(page):
    visit(page, species="Caterpie")
    cells = page.locator(".cutoffs").get_by_role("row", name="Metapod").get_by_role("cell")
    expect(cells).to_have_text([re.compile("^Any CP"), ""])
    visit(page, species="Pumpkaboo Small")
    expect(page.locator(".cutoffs")).to_contain_text("A search must stop lower")


def test_the_lowest_iv_narrows_the_range(page):
    visit(page, species="Machop", cp=618, iv_floor=12)
    expect(verdict_row(page, "Machamp")).to_contain_text("1495–1497")


def test_only_a_note_that_doubts_an_evolution_makes_its_verdict_conditional(page):
    visit(page, species="Machoke", cp=600)
    expect(page.locator("main")).to_contain_text("free if traded")
    expect(verdicts(page, "Machamp").last).to_have_text("Fits")
    unfold(page)
    field(page, "Traded").check()
    expect(page.locator("main")).not_to_contain_text("free if traded")
    visit(page, species="Gigantamax Meowth", cp=400)
    expect(verdicts(page, "Persian").last).to_have_text("Would fit")


def test_it_says_what_would_tell_more_until_it_is_exact(page):
    visit(page, species="Pidgey", cp=352)
    hints = page.locator(".narrowing button")
    expect(hints).to_have_text(["Add HP", "Add stardust", "Add IVs"])
    field(page, "HP").fill("77")
    field(page, "Stardust").fill("2,500")
    expect(hints).to_have_text(["Add level", "Add IVs"])
    hints.last.click()
    expect(field(page, "Atk IV")).to_be_focused()
    for label in ["Atk IV", "Def IV", "Sta IV"]:
        field(page, label).fill("10")
    expect(card(page, "Pidgeotto")).to_contain_text("CP 633Exact")
    expect(hints).to_have_count(0)


def test_cutoffs_and_their_search_strings_show_before_a_cp_is_typed(page):
    visit(page, species="Mudkip")
    cells = page.locator(".cutoffs").get_by_role("row", name="Swampert").get_by_role("cell")
    expect(cells).to_contain_text(["Up to 519 258&cp-519", "Up to 564 258&cp520-564"])
    button(page, "258&cp-519").click()
    expect(page.get_by_role("status")).to_contain_text("Copied")
    assert pasted(page) == "258&cp-519"
    button(page, "Little").click()
    expect(cells.first).to_contain_text(re.compile(r"Up to 1\d\d "))
