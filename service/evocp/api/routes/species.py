"""/v1/species: search, stats and cut-offs."""

from functools import cache
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field
from typing_extensions import TypedDict

from evocp.api.direct import json_response
from evocp.api.problems import declares, problem_response
from evocp.api.service import Service
from evocp.errors import ErrorCode, EvocpError
from evocp.game import paths
from evocp.game.cutoffs import cutoffs
from evocp.game.names import MAX_NAME_LENGTH
from evocp.game.rules import Rules


class SpeciesMatch(TypedDict):
    """A species, in one of its forms."""

    name: str
    dex: int
    matched: Annotated[str, Field(description="The spelling that matched, in its own language.")]


class SpeciesList(TypedDict):
    """The best matches first."""

    species: list[SpeciesMatch]


class Cutoff(TypedDict):
    """CPs before evolving. Each is null if there is no such CP."""

    always_fits: Annotated[int | None, Field(description="Up to here, the evolution always fits.")]
    can_fit: Annotated[int | None, Field(description="Above here, it never does.")]


class Cutoffs(TypedDict):
    """By league: Little (500), Great (1500) and Ultra (2500)."""

    little: Cutoff
    great: Cutoff
    ultra: Cutoff


class Target(TypedDict):
    """Something that a species can become."""

    species: str
    stage: Literal["next", "later", "mega"]
    requires: Annotated[str | None, Field(description="A gender, or the IV that must be highest.")]
    cutoffs: Cutoffs


class BaseStats(TypedDict):
    """The stats that IVs are added to."""

    attack: int
    defense: int
    stamina: int


class Species(TypedDict):
    """A species' stats and evolutions."""

    name: str
    dex: int
    stats: BaseStats
    max_cp: int
    evolutions: list[Target]


def species_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["species"], responses=declares(422))
    rules = service.registry.rules
    describe = cache(lambda form: _describe(rules, form))

    @router.get("/v1/species", response_model=SpeciesList)
    async def search_species(
        q: Annotated[str, Query(max_length=MAX_NAME_LENGTH, description="Part of a name.")] = "",
        limit: Annotated[int, Query(ge=1, le=5000)] = 5000,
    ) -> Response:
        """Search names in 12 languages. Without `q`, list every species."""
        matches = [
            SpeciesMatch(name=rules.forms[form].name, dex=rules.forms[form].dex, matched=spelling)
            for form, spelling in islice(rules.names.search(q), limit)
        ]
        return json_response(SpeciesList(species=matches))

    @router.get("/v1/species/{name}", response_model=Species, responses=declares(404))
    async def get_species(
        request: Request, name: Annotated[str, Path(examples=["Eevee"])]
    ) -> Response:
        """Stats, evolutions, and the CPs up to which each evolution fits each league."""
        try:
            return json_response(describe(rules.names.find(name)))
        except EvocpError as error:
            return problem_response(
                request.scope, error, 404 if error.code == ErrorCode.UNKNOWN_SPECIES else None
            )

    return router


def _describe(rules: Rules, at: int) -> Species:
    form = rules.forms[at]
    return Species(
        name=form.name,
        dex=form.dex,
        stats=BaseStats(attack=form.attack, defense=form.defense, stamina=form.stamina),
        max_cp=int(rules.ranges["cp"][1, at]),
        evolutions=[_target(rules, rules.paths.all[path]) for path in rules.paths.of(at)],
    )


def _target(rules: Rules, path: paths.Path) -> Target:
    little, great, ultra = (
        Cutoff(always_fits=always, can_fit=can) for always, can in cutoffs(rules, path).values()
    )
    return Target(
        species=rules.forms[path.target].name,
        stage=("next", "later", "mega")[path.stage],
        requires=path.requirement,
        cutoffs=Cutoffs(little=little, great=great, ultra=ultra),
    )
