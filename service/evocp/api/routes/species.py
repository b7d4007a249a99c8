"""/v1/species: search, stats and cut-offs."""

from itertools import islice
from typing import Annotated, NotRequired

from fastapi import APIRouter, Path, Query, Response
from typing_extensions import TypedDict

from evocp.api.dependencies import ServiceDep
from evocp.api.problems import declares
from evocp.api.transport.bodies import JsonResponse
from evocp.api.transport.routing import StrictRoute
from evocp.game.leagues import LEAGUE_CAPS
from evocp.game.names.lookup import Suggestion, search
from evocp.game.names.reading import MAX_NAME_LENGTH
from evocp.game.rules import Rules
from evocp.game.search_strings import Language
from evocp.inference.model_id import tables_id
from evocp.inference.outputs import TablesId
from evocp.inference.profile import Species, describe_species
from evocp.inference.request.fields import about


class SpeciesMatch(TypedDict):
    """A species, in one of its forms."""

    name: str
    dex: int
    matched: Annotated[str, about("The spelling that matched, in its own language.")]
    statuses: NotRequired[Annotated[list[str], about("Those in `q`, such as `shadow`.")]]
    guess: NotRequired[Annotated[bool, about("It is only like `q`, and may leave words out.")]]


class SpeciesList(TypedDict):
    """The best matches first."""

    model: TablesId
    species: list[SpeciesMatch]


class League(TypedDict):
    """A league, and the highest CP that it takes."""

    name: str
    cap: int


class LeagueList(TypedDict):
    """The lowest cap first."""

    leagues: list[League]


router = APIRouter(route_class=StrictRoute, tags=["species"], responses=declares(422))


@router.get("/v1/species")
async def search_species(
    service: ServiceDep,
    q: Annotated[str, Query(max_length=MAX_NAME_LENGTH, description="Part of a name.")] = "",
    limit: Annotated[int, Query(ge=1, le=5000)] = 5000,
) -> SpeciesList:
    """Search names in 12 languages. Without `q`, list every species."""
    rules = service.registry.rules
    found = islice(search(rules.names, q), limit)
    matches = [_match(rules, suggestion) for suggestion in found]
    return SpeciesList(model=tables_id(rules.version), species=matches)


@router.get("/v1/species/{name}", response_model=Species, responses=declares(404))
async def get_species(
    service: ServiceDep,
    name: Annotated[str, Path(examples=["Eevee"])],
    language: Annotated[Language, Query(description="The game's, for the search strings.")] = "en",
) -> Response:
    """Stats, evolutions, and the CPs up to which each evolution fits each league."""
    return JsonResponse(describe_species(service.registry.rules, name, language))


@router.get("/v1/leagues")
async def list_leagues() -> LeagueList:
    """The leagues and their caps."""
    return LeagueList(leagues=[League(name=name, cap=cap) for name, cap in LEAGUE_CAPS.items()])


def _match(rules: Rules, suggestion: Suggestion) -> SpeciesMatch:
    form = rules.forms[suggestion.form]
    match = SpeciesMatch(name=form.name, dex=form.dex, matched=suggestion.spelling)
    if suggestion.statuses:
        match["statuses"] = suggestion.statuses
    if suggestion.is_guess:
        match["guess"] = True
    return match
