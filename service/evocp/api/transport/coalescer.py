"""Answering the single predictions that arrive together as one batch.

Much of a prediction's cost is for the call, not for the row. No request waits on a timer: the
batch is whatever the event loop has read in one turn.
"""

import asyncio
from collections.abc import Callable

from evocp.errors import EvocpError
from evocp.inference.prediction import Model, Options, Predictions
from evocp.inference.replies import Prediction, single_replies
from evocp.inference.request.batch import Batch, batch_of
from evocp.inference.request.fields import Pokemon

_Group = tuple[list[Pokemon], list[Prediction | EvocpError]]


class Coalescer:
    def __init__(self, predict: Callable[[Model, Batch, Options], Predictions]) -> None:
        self._predict = predict
        self._gathering: dict[tuple[Model, Options], _Group] = {}

    async def answer(
        self, model: Model, pokemon: Pokemon, options: Options
    ) -> Prediction | EvocpError:
        asked, replies = self._gathering.setdefault((model, options), ([], []))
        row = len(asked)
        asked.append(pokemon)
        await asyncio.sleep(0)  # The other requests of this turn join meanwhile.
        if not replies:  # The first to wake answers them all.
            self._gathering.pop((model, options), None)
            replies += single_replies(self._predict(model, batch_of(asked), options))
        return replies[row]
