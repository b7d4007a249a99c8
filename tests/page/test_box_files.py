"""Giving the page a box file, and getting its result back."""

import csv

from playwright.sync_api import expect

from tests.page.player import (
    MARKUP,
    PREDICTIONS,
    button,
    choose_file,
    field,
    find,
    group_names,
    in_chromium_only,
    lines,
    open_box,
    visit,
)
from tests.support.workbooks import xlsx

BOX = (
    "\ufeffspecies,cp,hp,nickname,colour\r\n"
    f'Pidgey,366,81,{MARKUP},"a ""good"", old\r\nbrown"\r\n'
    "Shadow Machop,600,103,,\r\n"
    "Lapras,1480,,,\r\n"
    f"{MARKUP},10,,,\r\n"
).encode()
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(255, -1, -1)) * 20 + b"\x00"
AS_A_DROP = """(bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "box.csv"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_dropped_box_is_summarised_and_its_text_stays_text(page):
    visit(page)
    page.evaluate(AS_A_DROP, list(BOX))
    expect(page.locator(".counts li")).to_have_text(
        ["4 Pokémon", "2 can evolve", "1 cannot", "1 with an error"]
    )
    expect(page.locator("#box-summary")).to_contain_text(
        "from the columns species, cp, hp and nickname."
    )
    expect(page.locator("#box-summary")).to_contain_text("colour")
    expect(lines(page, "fits", "Pidgeot")).to_contain_text(MARKUP)
    expect(page.locator(".error-section")).to_contain_text(f"Unknown species '{MARKUP}'")
    expect(page.locator("main img")).to_have_count(0)


@in_chromium_only
def test_the_download_is_the_services_csv_of_the_list_on_show(page, server):
    open_box(page, BOX)
    field(page, "Purify shadows").check()
    expect(page.locator("#box-summary")).to_contain_text("purified first")
    field(page, "Power all up to").fill("40")
    page.keyboard.press("Enter")
    expect(page.locator("#box-summary")).to_contain_text("power up to level 40")
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    assert (
        download.value.suggested_filename == "box-evolved-purified-and-powered-up-to-level-40.csv"
    )
    expected = server.client.post(
        "/v1/predict/csv?leagues=true&purify=true&power_up_to=40", content=BOX
    )
    assert download.value.path().read_bytes() == expected.content


def test_a_workbook_can_be_chosen(page):
    open_box(page, xlsx({"Box": [["species", "cp"], ["Eevee", 520]]}))
    expect(lines(page, "fits", "Umbreon")).to_contain_text("Eevee, CP 520")
    assert {".xlsx", ".ods"} <= set(page.locator("#file").get_attribute("accept").split(","))


def test_a_wrong_file_is_explained_and_leaves_the_list(page):
    open_box(page, "Espèce;PC\nÉvoli;520\n".encode("utf-16"))
    for name, content, message in [
        ("cat.png", PICTURE, "cat.png is not a CSV file or a workbook."),
        ("paint.csv", "colour,size\nred,3\n", "paint.csv: The file has no species column"),
        ("empty.csv", "", "empty.csv: The file is empty."),
        ("names.csv", "species,hp\nPidgey,81\n", "names.csv: The file has no cp column"),
        ("blank.csv", "species,cp\n", "blank.csv: It lists no Pokémon."),
        ("long.csv", "x" * 200_000, "long.csv is too large for this server."),
    ]:
        choose_file(page, content, name)
        expect(page.locator("#box-task")).to_contain_text(message)
        expect(lines(page, "fits", "Umbreon")).to_contain_text("Eevee, CP 520")
    field(page, "Model").select_option("svr")
    expect(page.locator("#box-summary")).to_contain_text("Answered by svr:1")
    expect(page.locator("#box-task")).to_have_text("")


def test_an_error_is_in_sight_of_a_scrolled_list_and_a_new_file_starts_at_the_top(page):
    eevees = "species,cp\nEevee,520\nPidgey,366\nPidgy,1\n"
    open_box(page, eevees)
    page.evaluate("scrollTo(0, 1200)")
    choose_file(page, "", "empty.csv")
    expect(page.get_by_text("The file is empty")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") > 1000
    choose_file(page, eevees, "next.csv")
    expect(page.locator("#box-title")).to_have_text("next.csv")
    assert page.evaluate("scrollY") == 0


def test_one_bad_level_is_one_error_and_no_old_verdict_stands_beside_it(page):
    open_box(page, BOX)
    field(page, "Power all up to").press_sequentially("60")
    page.keyboard.press("Enter")
    expect(page.locator("#box-task")).to_contain_text("level is from 1 to 50")
    expect(page.locator("#box")).to_be_hidden()
    choose_file(page, "species,cp\nZubat,300\n")
    field(page, "Power all up to").press("ControlOrMeta+A")
    page.keyboard.type("40\n")
    expect(lines(page, "over", "Crobat")).to_be_visible()


def test_after_a_failed_purify_the_old_verdicts_are_gone(page):
    open_box(page, BOX)
    page.route(PREDICTIONS, lambda route: route.abort())
    field(page, "Purify shadows").check()
    expect(page.locator("#box-task")).to_contain_text("cannot be reached")
    expect(page.locator(".line:visible")).to_have_count(0)
    page.unroute(PREDICTIONS)
    button(page, "Try again").click()
    expect(lines(page, "over", "Machamp")).to_be_visible()


def test_a_proxys_size_limit_reads_as_the_services_does(page):
    visit(page, view="box")
    page.route(PREDICTIONS, lambda route: route.fulfill(status=413, body="<h1>Too Large</h1>"))
    choose_file(page, BOX)
    expect(page.locator("#box-task")).to_contain_text("box.csv is too large for this server.")


def test_ten_thousand_rows_are_shown_a_page_at_a_time(page):
    open_box(page, "species,cp,hp\n" + "Pidgey,366,81\n" * 10_000)
    expect(page.locator(".fits-section h3")).to_contain_text("10,000 Pokémon")
    expect(page.locator(".line")).to_have_count(3)
    button(page, "Show more for Pidgeot (9,999 left)").press("Enter")
    expect(lines(page, "fits", "Pidgeot")).to_have_count(26)
    expect(lines(page, "fits", "Pidgeot").nth(1).get_by_role("link")).to_be_focused()
    button(page, "Show fewer").click()
    expect(page.locator(".line")).to_have_count(3)


def test_each_players_export_is_counted_without_its_history(page, data):
    visit(page, view="box")
    paths = sorted((data / "boxes").glob("*.csv"))
    assert paths
    for path in paths:
        rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
        owned = sum(row.get("Ancestor?") != "1" for row in rows)
        page.set_input_files("#file", path)
        expect(page.locator("#box-title")).to_have_text(path.name)
        expect(page.locator(".counts li").first).to_have_text(f"{owned:,} Pokémon")
        expect(group_names(page, "fits").first).to_be_visible()


def test_an_exports_pokemon_with_one_cp_are_told_apart(page, data):
    open_box(page, (data / "boxes" / "genie-2026.csv").read_bytes())
    find(page, "Tinkaton")
    field(page, "With CP").fill("564")
    expect(lines(page, "over", "Tinkaton")).to_have_count(2)
    expect(lines(page, "fits", "Tinkaton")).to_contain_text(["HP 95, IVs 13/14/9"])
