"""A row's answer depends on nothing but the row."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evocp
from evocp.inference.request.fields import FIELDS
from tests.support import reference
from tests.support.http import MODELS
from tests.support.reference import form_named, named_ivs

NAMES = {
    "Pidgey": ["Pidgey", "Shadow Pidgey", "lucky roucool", "Pidgy"],
    "Tyrogue": ["Tyrogue", "Purified Tyrogue"],
    "Kirlia": ["Kirlia"],
    "Nidoran♂": ["Nidoran"],
    "Pikachu": ["Flying Pikachu", "Pikachu"],
    "Mega Pidgeot": ["Mega Pidgeot"],
}


@st.composite
def pokemon(draw, rules):
    """A real one, showing any of its fields, some of them wrongly."""
    name, level = draw(st.sampled_from(list(NAMES))), draw(st.sampled_from(reference.LEVELS))
    form, ivs = form_named(rules, name), draw(st.tuples(*[st.integers(0, 15)] * 3))
    values = {
        "species": st.sampled_from(NAMES[name]),
        "cp": st.sampled_from([reference.cp(form, level, ivs)] * 6 + [None, 10, -3]),
        "hp": st.sampled_from([reference.hp(form, level, ivs)] * 4 + [30, 0]),
        "stardust": st.sampled_from([reference.stardust(level)] * 4 + [3000, 7]),
        "level": st.sampled_from([level] * 4 + [20, 77, 0.3]),
        "ivs": st.sampled_from([named_ivs(ivs)] * 4 + [named_ivs((16, -1, 0))]),
        "gender": st.sampled_from(["male", "female"]),
        "evolves_to": st.sampled_from(["Mega Pidgeot", "Gallade", "Hitmontop", "Alolan Raichu"]),
        "iv_floor": st.sampled_from([0, min(ivs), 10, 99]),
        "power_up_to": st.sampled_from([1, 25, 50, 60, -2]),
        "traded": st.booleans(),
        **dict.fromkeys(["weight", "height"], st.just(1.5)),
        **dict.fromkeys(["lucky", "shadow", "purified", "best_buddy", "purify"], st.booleans()),
    }
    assert values.keys() == FIELDS.keys()
    shown = draw(st.sets(st.sampled_from(list(FIELDS)), max_size=4)) | {"species", "cp"}
    return {field: draw(values[field]) for field in FIELDS if field in shown}


@pytest.fixture(scope="module", params=MODELS)
def model(request, starters):
    return evocp.load(request.param, store=starters)


@settings(max_examples=120)
@given(data=st.data(), stages=st.sampled_from(["next", "all"]), leagues=st.booleans())
def test_alone_equals_batched(model, rules, data, stages, leagues):
    options = {"stages": stages, "leagues": leagues and model.id.startswith("formula")}
    batch = data.draw(st.lists(pokemon(rules), min_size=2, max_size=6))
    alone = [model.predict_batch([one], **options)["results"][0] for one in batch]
    assert model.predict_batch(batch, **options)["results"] == alone


def test_a_large_batch_changes_neither_numbers_nor_error_texts(model, rules):
    batch = [
        {"species": form.name + "x" * (at % 3 == 0), "cp": (10, 11, 40, 300, 700)[at % 5]}
        for at, form in enumerate(rules.forms)
    ]
    together = model.predict_batch(batch, stages="all")["results"]
    assert sum(bool(result.get("evolutions")) for result in together) > 150
    for one, result in list(zip(batch, together, strict=True))[::7]:
        assert model.predict_batch([one], stages="all")["results"] == [result]
