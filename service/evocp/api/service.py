"""What the routes of one app share."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fastapi import Request

from evocp.api.telemetry.metrics import Metrics
from evocp.api.telemetry.monitoring import Monitor
from evocp.api.telemetry.request_log import MODEL_KEY, RequestLog
from evocp.api.transport.bodies import MAX_JSON_BYTES, PARSED_WEIGHT
from evocp.api.transport.budget import Budget
from evocp.api.transport.intake import Intake
from evocp.api.transport.lanes import Lane
from evocp.errors import ErrorCode, EvocpError
from evocp.inference.prediction import Model, Options, Predictions, predict
from evocp.inference.replies import Prediction, single_replies
from evocp.inference.request.batch import Batch, batch_of
from evocp.inference.request.fields import Pokemon
from evocp.jobs.job_queue import JobQueue
from evocp.jobs.watcher import Watcher
from evocp.settings import Settings
from evocp.store.registry import open_registry

_QUIET_RUN = 16
_Gathered = tuple[list[Pokemon], list[Prediction | EvocpError]]


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.registry = open_registry(settings)
        self.jobs = JobQueue(self.registry.store, settings)
        self.metrics = Metrics()
        access_log = settings.access_log and settings.log_level in ("debug", "info")
        self.requests = RequestLog(self.metrics, access_log)
        self._gathering: dict[tuple[Model, Options], _Gathered] = {}
        self._lone_run = 0  # How many single predictions in a row have had no company.
        self.monitor = Monitor(self.registry, settings.stores_outcomes)
        self.watcher = Watcher(self.registry, settings)
        # Kept apart, so that files cannot crowd out batches, nor waiting bodies a result.
        share = settings.max_held_bytes // 6
        self.json_bodies = Intake(MAX_JSON_BYTES, Budget(share), PARSED_WEIGHT)
        self.uploads = Intake(settings.max_upload_bytes, Budget(share))
        results = Budget(4 * share)
        self.batches = Lane("batch", results)
        self.files = Lane("file", results)
        # One request at a time, and no other route waits while the log is locked.
        self.outcome_thread = ThreadPoolExecutor(1, "outcomes")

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
            if self.settings.outcome_token:
                with self.registry.store.writable(), self.registry.store.log.folder.writable():
                    pass
        except EvocpError as error:
            raise EvocpError(ErrorCode.MODEL_UNAVAILABLE, error.detail) from error

    def predict(self, model: Model, batch: Batch, options: Options) -> Predictions:
        predictions = predict(model, batch, options)
        self.metrics.count_rows(model.id, len(batch), len(predictions.errors))
        return predictions

    async def predict_one(self, model: Model, pokemon: Pokemon, options: Options) -> Prediction:
        """Requests that arrive in one turn of the event loop are answered as one batch.

        Much of a prediction's cost is for the call, and not for the row. While requests keep
        coming alone, only one in `_QUIET_RUN` waits a turn to see whether that has changed.
        """
        asked, replies = self._gathering.setdefault((model, options), ([], []))
        row = len(asked)
        asked.append(pokemon)
        if self._lone_run < _QUIET_RUN or self._lone_run % _QUIET_RUN == 0:
            await asyncio.sleep(0)  # The others join meanwhile.
        if not replies:  # The first to wake answers them all.
            self._lone_run = self._lone_run + 1 if len(asked) == 1 else 0
            self._gathering.pop((model, options), None)
            replies += single_replies(self.predict(model, batch_of(asked), options))
        if isinstance(reply := replies[row], EvocpError):
            raise EvocpError(*reply.args)  # A copy, since rows may share one.
        return reply

    def close(self) -> None:
        self.requests.flush()
        self.watcher.close()
        self.monitor.close()
        self.outcome_thread.shutdown()
        self.jobs.close()
        self.batches.close()
        self.files.close()
