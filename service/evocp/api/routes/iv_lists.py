"""Lists of IVs: a species' best under a cap, and those that one Pokémon could have."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

import orjson
from fastapi import APIRouter, Path, Query, Request, Response

from evocp.api.dependencies import ServiceDep
from evocp.api.problems import BODY_STATUSES, declares
from evocp.api.routes.predictions import LevelCapQuery
from evocp.api.service import Service
from evocp.api.transport.bodies import JSON
from evocp.api.transport.routing import StrictRoute
from evocp.game.stats import LOWEST, MAX_IV
from evocp.inference.candidate_list import CandidateList, candidates_of
from evocp.inference.model_id import FORMULA
from evocp.inference.rank_list import RankList, list_ranks
from evocp.inference.request.batch import batch_of
from evocp.inference.request.fields import LARGEST, Pokemon, read_ivs

_Limit = Annotated[int, Query(ge=1, le=LARGEST, description="The most to list.")]
_QUICK_LIMIT = 100

router = APIRouter(route_class=StrictRoute)


@router.get(
    "/v1/species/{name}/ranks",
    response_model=RankList,
    tags=["species"],
    responses=declares(404, 422, 503),
)
async def get_ranks(
    service: ServiceDep,
    request: Request,
    name: Annotated[str, Path(examples=["Azumarill"])],
    cap: Annotated[
        int, Query(ge=LOWEST, le=LARGEST, description="Any CP; 10000 serves for Master League.")
    ] = 1500,
    level_cap: LevelCapQuery = None,
    iv_floor: Annotated[int, Query(ge=0, le=MAX_IV, description="Rank only IVs from here up.")] = 0,
    limit: _Limit = 10,
    ivs: Annotated[str | None, Query(description="List only these.", examples=["1/15/14"])] = None,
) -> Response:
    """The best IVs under a CP cap, with their levels, percentages and battle stats."""
    rules, own = service.registry.rules, None if ivs is None else read_ivs(ivs)
    work = partial(list_ranks, rules, name, cap, level_cap, iv_floor, own, limit)
    return await _reply(service, request, work, limit)


@router.post(
    "/v1/candidates",
    response_model=CandidateList,
    tags=["predictions"],
    responses=declares(*BODY_STATUSES),
)
async def list_candidates(
    service: ServiceDep, request: Request, body: Pokemon, limit: _Limit = 100
) -> Response:
    """The levels and IVs that a Pokémon could have, the likeliest first."""
    work = partial(candidates_of, service.model_for(request, FORMULA), batch_of([body]), limit)
    return await _reply(service, request, work, limit)


async def _reply(
    service: Service, request: Request, work: Callable[[], object], limit: int
) -> Response:
    def write() -> Iterator[bytes]:
        yield orjson.dumps(work())

    headers = {"Content-Type": JSON}
    return await service.batches.reply(request, write(), headers, is_quick=limit <= _QUICK_LIMIT)
