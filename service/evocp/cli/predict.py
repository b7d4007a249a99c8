"""evocp predict"""

import csv
import io
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from evocp.cli.options import EncodingOption, JsonOption, StoreOption, open_sheet, open_store
from evocp.cli.output import print_json, print_table, say
from evocp.game.forms import Stages

if TYPE_CHECKING:
    from evocp.inference.replies import Prediction
    from evocp.tables.results import Summary


def predict(
    species: Annotated[
        str | None, Argument(help="A name in any language, or a dex number.")
    ] = None,
    cp: Annotated[int | None, Argument(help="Combat Power now.")] = None,
    hp: Annotated[int | None, Option(help="The maximum HP.")] = None,
    stardust: Annotated[int | None, Option(help="The cost of one power-up.")] = None,
    level: Annotated[float | None, Option(help="1 to 51, in halves.")] = None,
    ivs: Annotated[str | None, Option(help="Attack/defence/stamina, such as 10/14/15.")] = None,
    gender: Annotated[Literal["male", "female"] | None, Option()] = None,
    lucky: Annotated[bool, Option("--lucky")] = False,
    shadow: Annotated[bool, Option("--shadow")] = False,
    purified: Annotated[bool, Option("--purified")] = False,
    best_buddy: Annotated[bool, Option("--best-buddy", help="CP includes the boost.")] = False,
    weight: Annotated[float | None, Option(help="In kg.")] = None,
    height: Annotated[float | None, Option(help="In m.")] = None,
    evolves_to: Annotated[str | None, Option(help="One target: any later stage or mega.")] = None,
    stages: Annotated[Stages, Option(help="Which stages to list.")] = "next",
    file: Annotated[Path | None, Option(help="A box export, or a sheet of species and cp.")] = None,
    out: Annotated[Path | None, Option(help="Where to write the file's result.")] = None,
    encoding: EncodingOption = None,
    model: Annotated[
        str | None, Option(help="name or name:version.", show_default="formula")
    ] = None,
    url: Annotated[str | None, Option(help="Ask the service at this address.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Predict one Pokémon's CP after evolution, or a whole file's."""
    fields: dict[str, Any] = {
        "species": species,
        "cp": cp,
        "hp": hp,
        "stardust": stardust,
        "level": level,
        "ivs": ivs and _read_ivs(ivs),
        "gender": gender,
        "lucky": lucky or None,
        "shadow": shadow or None,
        "purified": purified or None,
        "best_buddy": best_buddy or None,
        "weight": weight,
        "height": height,
        "evolves_to": evolves_to,
    }
    pokemon = {name: value for name, value in fields.items() if value is not None}
    if file:
        if pokemon:
            raise BadParameter(
                "--file takes every field from the file. Give it no Pokémon besides."
            )
        _write_result(*_predict_file(file, encoding, model, url, store), out, as_json)
    elif cp is None or out or encoding:
        raise BadParameter("Give a species and a CP, or else --file (with --out or --encoding).")
    else:
        prediction = _predict_one(pokemon, stages, model, url, store)
        (print_json if as_json else _print_prediction)(prediction)


def _read_ivs(text: str) -> dict[str, int]:
    if not (match := re.fullmatch(r"(\d{1,9})[/, -](\d{1,9})[/, -](\d{1,9})", text)):
        raise BadParameter("Give attack/defence/stamina, such as 10/14/15.", param_hint="--ivs")
    return dict(zip(("attack", "defense", "stamina"), map(int, match.groups()), strict=True))


def _predict_one(
    pokemon: dict[str, Any],
    stages: Stages,
    model: str | None,
    url: str | None,
    store: Path | None,
) -> "Prediction":
    if url:
        import json

        from evocp.cli.remote import call

        query = {"model": model or "", "stages": stages}
        reply: Prediction = call(
            "POST", url, "/v1/predict", params=query, content=json.dumps(pokemon)
        ).json()
        return reply

    from evocp.library import load

    return load(model, store=store).predict(stages=stages, **pokemon)


def _print_prediction(prediction: "Prediction") -> None:
    evolutions = prediction["evolutions"]
    if not evolutions:
        print(f"No evolution is open to this {prediction['species']}.")
        return
    print(f"{prediction['species']}, by {prediction['model']}")
    headings = ["Evolution", "CP", "90% range"]
    if "bounds" in evolutions[0]:
        headings += ["Certain", "Little", "Great", "Ultra"]
    rows = []
    for one in evolutions:
        rows.append(
            [one["species"] or "(not in its data)", one["cp"], f"{one['low']}-{one['high']}"]
        )
        if "bounds" in one:
            chances = (one["fits"]["little"], one["fits"]["great"], one["fits"]["ultra"])
            rows[-1] += [f"{one['bounds']['min']}-{one['bounds']['max']}", *map(_percent, chances)]
    print_table(headings, rows)


def _percent(chance: float) -> str:
    """Only certainty reads 0% or 100%."""
    return f"{chance if chance in (0, 1) else min(max(chance, 0.01), 0.99):.0%}"


def _predict_file(
    file: Path, encoding: str | None, model: str | None, url: str | None, store: Path | None
) -> tuple[list[bytes], "Summary"]:
    from evocp.library import use_model
    from evocp.tables.results import SUMMARY_HEADERS, Summary, predict_sheet
    from evocp.tables.sheet import read_file

    if url:
        from evocp.cli.remote import call

        response = call(
            "POST",
            url,
            "/v1/predict/csv",
            params={"model": model or ""},
            headers={"Content-Type": f"text/csv; charset={encoding}" if encoding else "text/csv"},
            content=read_file(file),
        )
        counts = {count: int(response.headers[name]) for count, name in SUMMARY_HEADERS.items()}
        return [response.content], Summary(**counts)

    settings, registry = open_store(store)
    sheet = open_sheet(file, encoding)
    return predict_sheet(use_model(registry, settings, model), sheet)


def _write_result(pieces: list[bytes], summary: "Summary", out: Path | None, as_json: bool) -> None:
    from evocp.files import write_whole

    if out:
        write_whole(out, pieces)
    if as_json and out:
        print_json({"summary": asdict(summary)})
    elif as_json:
        text = io.StringIO(b"".join(pieces).decode("utf-8-sig"), newline="")
        print_json({"summary": asdict(summary), "lines": list(csv.DictReader(text))})
    elif not out:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    say(str(summary))
