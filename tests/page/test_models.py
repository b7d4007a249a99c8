"""Choosing and comparing models."""

import re

from playwright.sync_api import expect

from tests.page.player import MUDKIP, PIDGEY, button, card, field, verdicts, visit


def test_each_model_is_explained(page):
    visit(page)
    expect(field(page, "Model").get_by_role("option")).to_have_text([re.compile(r"\w+: \w+")] * 5)
    expect(field(page, "Model")).to_have_accessible_description(re.compile("one to decide by"))
    field(page, "Model").select_option("tree")
    expect(field(page, "Model")).to_have_accessible_description(re.compile("^An estimate"))


def test_a_learned_model_gives_its_own_answer_and_promises_nothing(page, server):
    evolution = server.predict("svr", **PIDGEY).json()["evolutions"][0]
    visit(page, **PIDGEY)
    field(page, "Model").select_option("svr")
    expect(card(page, "Pidgeotto").locator(".ranges")).to_have_text(
        f"90% likely {evolution['low']}–{evolution['high']}"
    )
    expect(verdicts(page, "Pidgeotto")).to_have_text(["Likely over", *["Likely fits"] * 2])


def test_it_says_which_models_did_not_use_the_ivs(page):
    visit(page, **MUDKIP, model="svr")
    expect(page.locator("#verdicts")).to_contain_text("svr did not use the IVs.")
    field(page, "All side by side").check()
    expect(page.locator("#verdicts")).to_contain_text("svr, gam, linear and tree did not use")


def test_side_by_side_one_models_error_hides_no_other(page):
    damaged = {"code": "model_unavailable", "detail": "Damaged."}
    page.route(re.compile("model=tree"), lambda route: route.fulfill(status=503, json=damaged))
    visit(page, **PIDGEY, compare=1)
    models = card(page, "Pidgeotto").get_by_role("rowheader")
    expect(models).to_have_text(["formula", "gam", "linear", "svr"])
    expect(page.locator(".failures")).to_have_text("tree has no answer. Damaged.")


def test_back_restores_the_model_the_comparison_and_the_view(page):
    visit(page, model="svr", compare=1)
    page.locator(".examples a").first.click()
    field(page, "Model").select_option("tree")
    field(page, "All side by side").uncheck()
    button(page, "Whole box").click()
    page.evaluate("history.back()")
    expect(page.locator("#answer-title")).to_be_visible()
    expect(field(page, "Model")).to_have_value("tree")
    page.evaluate("history.back()")
    expect(field(page, "Model")).to_have_value("svr")
    expect(field(page, "All side by side")).to_be_checked()


def test_weight_is_asked_for_only_by_a_model_that_needs_it(page, server):
    listing = server.client.get("/v1/models").json()
    listing["models"][1]["required_fields"].append("weight")
    page.route("**/v1/models", lambda route: route.fulfill(json=listing))
    visit(page, **PIDGEY)
    expect(field(page, "Weight (kg)")).to_be_hidden()
    field(page, "Model").select_option(listing["models"][1]["name"])
    field(page, "Weight (kg)").fill("1,5")
    expect(page.locator("#verdicts")).to_contain_text("did not use weight")
    expect(field(page, "Height (m)")).to_be_hidden()
