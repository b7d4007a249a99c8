"""Answering the single predictions that arrive together as one batch.

NumPy's cost is mostly per call, not per row. No request waits on a timer: the batch is whatever
the event loop has read within two turns.
"""

import asyncio
from collections.abc import Callable

from evocp.errors import EvocpError
from evocp.inference.batch import Batch, batch_of
from evocp.inference.fields import Pokemon
from evocp.inference.model import Model, Options
from evocp.inference.prediction import Predictions
from evocp.inference.replies import Prediction, single_replies

_Waiting = list[tuple[Pokemon, "asyncio.Future[Prediction | EvocpError]"]]


class Coalescer:
    def __init__(self, predict: Callable[[Model, Batch, Options], Predictions]) -> None:
        self._predict = predict
        self._waiting: dict[tuple[Model, Options], _Waiting] = {}

    def submit(
        self, model: Model, pokemon: Pokemon, options: Options
    ) -> "asyncio.Future[Prediction | EvocpError]":
        loop = asyncio.get_running_loop()
        waiting = self._waiting.get((model, options))
        if waiting is None:
            waiting = self._waiting[model, options] = []
            # Not this turn of the loop but the next, when requests already read will have joined.
            loop.call_soon(loop.call_soon, self._answer, model, options)
        waiting.append((pokemon, loop.create_future()))
        return waiting[-1][1]

    def _answer(self, model: Model, options: Options) -> None:
        pokemon, futures = zip(*self._waiting.pop((model, options)), strict=True)
        try:
            replies = single_replies(self._predict(model, batch_of(pokemon), options))
        except Exception as error:  # Every caller must hear of it, or they would wait forever.
            for future in futures:
                if not future.cancelled():
                    future.set_exception(error)
            return
        for future, reply in zip(futures, replies, strict=True):
            if not future.cancelled():
                future.set_result(reply)
