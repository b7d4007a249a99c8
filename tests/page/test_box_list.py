"""Deciding from a box's list."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.player import button, field, find, group_names, lines, open_box, pasted, verdict_row

HEADER = "species,nickname,cp,hp,level,attack_iv,defense_iv,stamina_iv\n"
MUDKIP = "Mudkip,Puddle,427,77,15,0,14,13\n"
ZUBAT = "Shadow Zubat,,131,,,5,12,13\n"
MUDKIPS = "".join(f"Mudkip,,,,15,{attack},14,13\n" for attack in range(15, 0, -1)) + MUDKIP


def test_a_line_says_which_pokemon_it_is_and_what_it_costs(page):
    open_box(page, HEADER + MUDKIP + ZUBAT)
    line = lines(page, "fits", "Swampert")
    for text in [
        "Mudkip, CP 427 Puddle HP 77, IVs 0/14/13, level 15, row 1",
        "Fits Rank 9",
        "CP 1495 at level 19 (99.28% of rank 1), for 16,400 stardust, 141 candy",
    ]:
        expect(line).to_contain_text(text)
    expect(lines(page, "fits", "Crobat").locator(".tag")).to_have_text("Shadow")
    line.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_contain_text("Copied")
    assert pasted(page) == "258&cp427&hp77"


def test_a_search_string_that_finds_several_says_so(page):
    open_box(page, "species,cp,hp\nPidgey,366,81\nPidgey,366,81\nZubat,300,\n")
    expect(lines(page, "fits", "Pidgeot")).to_contain_text("Finds 2 in this file")
    expect(lines(page, "fits", "Crobat")).not_to_contain_text("Finds")


def test_the_best_rank_leads_and_one_species_buries_no_other(page):
    open_box(page, HEADER + MUDKIPS + "Lapras,,1480,,,,,\nCaterpie,,,,1,15,15,15\n")
    expect(lines(page, "fits", "Swampert")).to_have_count(1)
    expect(lines(page, "fits", "Lapras")).to_contain_text("Not evolved: CP 1480")
    expect(lines(page, "weak", "Caterpie")).to_contain_text("but weak")
    expect(page.locator(".fits-section h3")).to_contain_text("18 Pokémon")

    def ranks(locator):
        return [
            int(text.split()[-1]) for text in locator.locator(".verdict small").all_inner_texts()
        ]

    leaders = ranks(page.locator(".fits-section"))
    assert leaders == sorted(leaders)
    button(page, "Show more for Swampert").click()
    expect(lines(page, "fits", "Swampert")).to_have_count(16)
    swamperts = ranks(lines(page, "fits", "Swampert"))
    assert swamperts == sorted(set(swamperts))


def test_every_pokemon_is_found_by_any_spelling_with_its_verdict(page):
    others = "Noibat,,700\nFlabébé,,300\nVulpix (Alola),,300\nFarfetch'd Galarian,,400\nPidgy,,9\n"
    open_box(page, HEADER + MUDKIP + others)
    for typed, section, names in [
        ("Noibat", "over", ["Noivern"]),
        ("flabebe", "fits", ["Florges", "Floette"]),
        ("Alolan Vulpix", "fits", ["Alolan Ninetales"]),
        ("Sirfetch'd", "fits", [re.compile("Sirfetch.d")]),
        ("ミズゴロウ", "weak", ["Mudkip"]),
        ("pudd", "fits", ["Swampert", "Marshtomp"]),
    ]:
        find(page, typed)
        expect(group_names(page, section)).to_have_text(names)
    for typed, text in [
        ("Pidgy", "Unknown species 'Pidgy'"),
        ("Mewtwo", "box.csv has no Mewtwo."),
        ("qqqq", "No species or nickname matches “qqqq”."),
    ]:
        find(page, typed)
        expect(page.locator("#box-sections")).to_contain_text(text)


def test_a_dex_number_finds_every_form(page):
    rows = "Galarian Zigzagoon,200\nVulpix,300\nAlolan Vulpix,310\nPumpkaboo Super,400\n"
    open_box(page, "species,cp\n" + rows)
    for typed, cps in [("263", [200]), ("#037", [300, 310]), ("710", [400]), ("37 alola", [310])]:
        find(page, typed)
        for cp in (200, 300, 310, 400):
            staying = page.locator(".line", has_text=f"Not evolved: CP {cp}")
            expect(staying).to_have_count(int(cp in cps))


def test_a_row_with_an_error_is_found_by_any_spelling(page):
    open_box(page, "species,cp\nPidgey,9999\nGalarian Vulpix,300\nNidoran,200\nZubat,300\n")
    for typed, name in [
        ("Roucool", "Pidgey"),
        ("Goupix", "Galarian Vulpix"),
        ("16", "Pidgey"),
        ("Nidoran male", "Nidoran"),
    ]:
        find(page, typed)
        expect(page.locator(".error-section a")).to_have_text([re.compile(f"^{name},")])


def test_conditions_and_notes_stand_beside_the_verdicts(page):
    open_box(page, "species,cp,gender\nRalts,200,\nWurmple,100,\nCombee,200,male\nMachop,600,\n")
    expect(lines(page, "maybe", "Machamp")).to_contain_text("% chance")
    for name, verdict, text in [
        ("Gardevoir", "Fits", "Evolved: CP"),
        ("Gallade", "Would fit", "Requires: male, a Sinnoh Stone"),
        ("Dustox", "Would fit", "at random"),
    ]:
        find(page, name)
        expect(lines(page, "fits", name).locator(".verdict")).to_have_text(verdict)
        expect(lines(page, "fits", name)).to_contain_text(text)
    find(page, "Combee")
    expect(lines(page, "weak", "Combee")).to_contain_text("A male Combee cannot evolve.")


def test_earlier_scans_are_not_offered(page):
    open_box(page, "Ancestor?,Name,CP\n0,Staravia,398\n1,Starly,211\n")
    expect(page.locator(".counts")).to_contain_text("1 no longer owned")
    expect(page.locator(".history-section")).to_contain_text("Starly, CP 211")
    expect(page.locator(".line a")).to_have_text(["Staravia, CP 398"] * 2)


def test_a_shadows_line_shows_what_purifying_does(page):
    open_box(page, HEADER + ZUBAT + MUDKIP)
    expect(lines(page, "fits", "Crobat")).to_contain_text("Evolved: CP 561")
    expect(lines(page, "fits", "Crobat")).to_contain_text("If purified first: CP 1813 Over")
    expect(lines(page, "fits", "Swampert")).not_to_contain_text("purified")


@pytest.mark.parametrize(
    ("cells", "facts"),
    [
        ("17-17.5,,,", "level 17–17.5"),
        (",0,15,", "IVs 0/15/?"),
        ("16-18,,,15", "IVs ?/?/15, level 17–18"),
        ("17-17.5,,,,Party Hat", "level 17–17.5"),
    ],
)
def test_a_shadows_line_agrees_with_purifying_the_box(page, cells, facts):
    open_box(
        page, f"species,cp,level,attack_iv,defense_iv,stamina_iv,form\nShadow Machop,600,{cells}\n"
    )
    find(page, "Machoke")
    line = page.locator(".line")
    expect(line).to_have_count(1)
    expect(line.locator(".identity")).to_contain_text(facts)
    verdict = line.locator(".purified .verdict").text_content()
    promised = line.locator(".purified p").text_content().removesuffix(f" {verdict}")
    field(page, "Purify shadows").check()
    expect(line.locator(".becoming p")).to_have_text(
        promised.replace("If purified first", "Purified, evolved")
    )
    expect(line.locator("> .verdict")).to_have_text(verdict)


def test_a_shadows_line_keeps_to_its_range_of_levels(page):
    open_box(page, "species,cp,level\nShadow Machop,600,17-17.5\n")
    expect(lines(page, "fits", "Machoke")).to_contain_text("If purified first: CP 1440 1394–1445")


def test_a_plan_applies_to_the_whole_box(page):
    open_box(page, HEADER + ZUBAT + MUDKIP + "Lapras,,900,,,,,\n")
    field(page, "Purify shadows").check()
    expect(lines(page, "over", "Crobat")).to_contain_text("Purified, evolved: CP 1813")
    field(page, "Power all up to").press_sequentially("19")
    page.keyboard.press("Enter")
    expect(lines(page, "fits", "Swampert")).to_contain_text("level 19, evolved: CP 1495")
    expect(lines(page, "fits", "Lapras")).to_contain_text("level 19, not evolved: CP 1")
    expect(page.locator(".error-section")).to_contain_text("past 19")


def test_a_shadows_line_has_both_costs_and_says_when_purifying_helps(page):
    open_box(page, HEADER + "Shadow Wobbuffet,,,,8,13,13,13\nShadow Golbat,,,,8,0,15,15\n")
    line = lines(page, "weak", "Wobbuffet")
    for part in (".becoming", ".purified"):
        expect(line.locator(part)).to_contain_text("stardust")
    expect(line).to_contain_text("Purifying improves its rank")
    expect(lines(page, "fits", "Golbat")).not_to_contain_text("improves")


def test_the_list_is_filtered_by_status_by_evolving_and_by_a_cp_with_a_comma(page):
    open_box(page, "species,cp\nShadow Golbat,600\nGolbat,700\nMarshadow,1505\n")
    found = page.locator(".line a")
    find(page, "shadow")
    expect(found).to_have_text(["Golbat, CP 600"] * 2 + ["Marshadow, CP 1505"])
    find(page, "Nosferalto obscur")
    expect(found).to_have_text(["Golbat, CP 600"] * 2)
    find(page, "")
    field(page, "With CP").fill("1,505")
    expect(found).to_have_text(["Marshadow, CP 1505"])
    field(page, "With CP").fill("")
    field(page, "Status").select_option("shadow")
    expect(found).to_have_text(["Golbat, CP 600"] * 2)
    field(page, "Only those to evolve").check()
    expect(page.locator(".group h4")).to_have_text(["Crobat"])


def test_a_line_gives_the_level_now_and_follows_the_level_cap(page):
    open_box(page, HEADER + "Azumarill,,805,,,1,15,14\nMega Sharpedo,,,,20,1,14,15\n")
    expect(lines(page, "fits", "Azumarill")).to_contain_text("level 20, row 1")
    expect(lines(page, "fits", "Sharpedo")).to_contain_text("No longer a mega")
    field(page, "Level cap").select_option("40")
    expect(lines(page, "fits", "Azumarill")).to_contain_text("Rank 1553")


def test_the_place_in_the_list_outlasts_other_models_and_the_other_view(page):
    open_box(page, HEADER + MUDKIP * 5 + ZUBAT)
    button(page, "Ultra").click()
    find(page, "Swampert")
    expect(page.locator(".line")).to_have_count(3)
    button(page, "Show more for Swampert").click()

    def check_place():
        expect(page.get_by_role("heading", name="Candidates for Ultra")).to_be_visible()
        expect(field(page, "Find a species or nickname")).to_have_value("Swampert")
        expect(page.locator(".line")).to_have_count(5)

    field(page, "Model").select_option("svr")
    expect(page.locator(".line .verdict").first).to_have_text("Likely fits")
    expect(page.locator("#box-summary")).to_contain_text("does not use IVs")
    check_place()

    link = page.locator(".line a").last
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    link.click()
    expect(verdict_row(page, "Mega Swampert")).to_be_visible()
    page.get_by_role("link", name="Clear").click()
    button(page, "Whole box").click()
    check_place()
    assert page.evaluate("scrollY") == scrolled > 0
