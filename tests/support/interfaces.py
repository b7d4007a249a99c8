"""Asking about one Pokémon through the API, the command line and a file."""

import csv
import io

from tests.support.commands import evocp
from tests.support.reference import read_json


def through_a_file(server, content, **query):
    """The file route's JSON."""
    headers = {"Accept": "application/json"}
    return server.client.post(
        "/v1/predict/csv", params=query, content=content, headers=headers
    ).json()


def every_way(server, species, *, leagues=False, **fields):
    """The reply, which must be the same each way. `ivs` is written as 12/15/15."""
    query = {"stages": "all", "leagues": leagues}
    body = {"species": species, **fields}
    if "ivs" in fields:
        ivs = map(int, fields["ivs"].split("/"))
        body["ivs"] = dict(zip(("attack", "defense", "stamina"), ivs, strict=True))
    reply = server.client.post("/v1/predict", params=query, json=body).json()
    assert "evolutions" in reply, reply

    words = [species, "--stages=all", "--json", *["--leagues"] * leagues]
    for name, value in fields.items():
        option = f"--{name.replace('_', '-')}"
        words.append(value if name == "cp" else option if value is True else f"{option}={value}")
    assert read_json(evocp("predict", *words)) == reply

    text = io.StringIO()
    csv.writer(text).writerows([["species", *fields], [species, *fields.values()]])
    (row,) = through_a_file(server, text.getvalue(), **query)["results"]
    for key in ("species", "evolutions", "unevolved", "leagues", "note", "may_not_evolve"):
        assert row.get(key) == reply.get(key)
    return reply
