"""What the routes of one app share."""

import threading
from collections.abc import Iterator, Mapping

from fastapi import Request, Response

from evocp.api.telemetry.metrics import Metrics
from evocp.api.telemetry.middleware import MODEL_KEY
from evocp.api.telemetry.monitoring import Monitor
from evocp.api.transport.bodies import JSON, MAX_JSON_BYTES, PARSED_WEIGHT
from evocp.api.transport.budget import Budget, release
from evocp.api.transport.coalescer import Coalescer
from evocp.api.transport.intake import Intake
from evocp.api.transport.lane import Lane
from evocp.api.transport.paced_response import PacedResponse, sliced
from evocp.errors import ErrorCode, EvocpError
from evocp.inference.batch import Batch
from evocp.inference.model import Model, Options
from evocp.inference.prediction import Predictions, predict
from evocp.jobs.job_queue import JobQueue
from evocp.settings import Settings
from evocp.store.registry import open_registry


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.registry = open_registry(settings)
        self.jobs = JobQueue(self.registry.store, settings)
        self.metrics = Metrics()
        self.monitor = Monitor(self.registry)
        self.singles = Coalescer(self.predict)
        # Kept apart, so that files cannot crowd out batches, nor waiting bodies a result.
        share = settings.max_held_bytes // 6
        self.json_bodies = Intake(MAX_JSON_BYTES, Budget(share), PARSED_WEIGHT)
        self.uploads = Intake(settings.max_upload_bytes, Budget(share))
        self._results = Budget(4 * share)
        self._batches = Lane("batch", self._results)
        self._files = Lane("file", self._results)
        # Many busy threads would each take turns from the event loop.
        self.checking_outcomes = threading.Lock()

    def model(self, reference: str | None) -> Model:
        return self.registry.get(reference or self.settings.default_model)

    def model_for(self, request: Request, reference: str | None) -> Model:
        """The model that is to answer `request`, which its line in the log then names."""
        model = self.model(reference)
        request.scope[MODEL_KEY] = model.id
        return model

    def check_ready(self) -> None:
        try:
            self.model(None)
        except EvocpError as error:
            raise EvocpError(ErrorCode.MODEL_UNAVAILABLE, error.detail) from error

    def predict(self, model: Model, batch: Batch, options: Options) -> Predictions:
        predictions = predict(model, batch, options)
        self.metrics.count_rows(model.id, len(batch), len(predictions.errors))
        return predictions

    async def run_batch(
        self, request: Request, pieces: Iterator[bytes], *, is_quick: bool
    ) -> Response:
        """The JSON that `pieces` yields. Quick work is not worth the trip to another thread."""
        if is_quick:
            return self._reply(request, sliced(b"".join(pieces)), JSON, {})
        return self._reply(request, await self._batches.collect(request, pieces), JSON, {})

    async def run_file(
        self, request: Request, pieces: Iterator[bytes], media_type: str, headers: Mapping[str, str]
    ) -> Response:
        """The reply starts after the last piece, so a fault in a file's last line is still a 4xx.

        `headers` is read only then, so `pieces` may add to it.
        """
        return self._reply(request, await self._files.collect(request, pieces), media_type, headers)

    def close(self) -> None:
        self.jobs.close()
        self._batches.close()
        self._files.close()

    def _reply(
        self, request: Request, slices: list[bytes], media_type: str, headers: Mapping[str, str]
    ) -> Response:
        """From now until its client has read it, the result is all that the request holds."""
        response = PacedResponse(slices, media_type, headers)
        release(request.scope)
        self._results.hold(request.scope, response.size)
        return response
