"""Running the app under uvicorn."""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from contextlib import ExitStack
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING

import numpy as np
import uvicorn

from evocp.api.telemetry.logs import configure_logs
from evocp.api.telemetry.metrics import SHARED_FOLDER_VARIABLE, check_shared_folder
from evocp.jobs.starters import try_starters
from evocp.settings import Settings, read_settings
from evocp.store.registry import open_registry

if TYPE_CHECKING:
    from fastapi import FastAPI

_GRACE_SECONDS = 25


def run_server(settings: Settings) -> None:
    """Train the starter models that the store lacks, and serve until told to stop."""
    # As a container's first process, this one would otherwise ignore SIGTERM while it trains.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    check_shared_folder()
    registry = open_registry(settings)
    try_starters(registry.store)
    registry.get(settings.default_model)
    del registry

    configure_logs(settings.log_level)
    with ExitStack() as stack:
        if settings.workers > 1 and SHARED_FOLDER_VARIABLE not in os.environ:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="evocp-metrics-"))
            os.environ[SHARED_FOLDER_VARIABLE] = folder
        os.environ["EVOCP_STORE"] = str(settings.store)  # Workers read their own settings.
        uvicorn.run(
            f"{__name__}:worker_app",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            http="evocp.api.connection:Connection",
            root_path=settings.root_path.rstrip("/"),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="on",
            timeout_keep_alive=settings.keep_alive_seconds,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )


def worker_app() -> "FastAPI":
    """The app for one worker process, tuned for serving."""
    gc.set_threshold(50_000)  # As the command does, which a spawned worker has not run.
    from evocp.api.app import create_app  # A supervisor of several workers needs no FastAPI.

    settings = read_settings()
    configure_logs(settings.log_level)
    app = create_app(settings)
    # While a thread works on a batch or a file, the event loop waits this long for each turn.
    sys.setswitchinterval(0.0005)
    # glibc reuses freed blocks up to the largest that it has seen, and returns others at once.
    np.empty(4 * 2**20, dtype=np.uint8)
    gc.freeze()  # What start-up made is never garbage, so collections need not walk it.
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=(supervisor,), daemon=True).start()
    return app


def _stop_after(supervisor: BaseProcess) -> None:
    """A killed supervisor cannot stop its workers, and they would keep its port."""
    supervisor.join()
    signal.raise_signal(signal.SIGTERM)
