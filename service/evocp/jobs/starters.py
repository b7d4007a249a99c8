"""Training the starter models that a store lacks."""

import logging
from collections.abc import Iterable

from evocp.errors import EvocpError
from evocp.jobs.child import TrainingRequest, start_child
from evocp.store.versions import Store
from evocp.training.recipe import STARTERS, Recipe

logger = logging.getLogger(__name__)


def try_starters(store: Store) -> None:
    """For callers that can do without: a store that cannot be written is used as it is."""
    try:
        ensure_starters(store)
    except EvocpError as error:
        logger.warning("Going on without the missing starter models. %s", error)


def ensure_starters(store: Store, names: Iterable[str] = STARTERS) -> None:
    """Train each of `names` that is a starter's and has never had a live version."""
    wanted = [name for name in names if name in STARTERS and store.is_new(name)]
    if not wanted:
        return
    with store.locked(".starters.lock"):
        # Another process may have trained them while this one waited for the lock.
        recipes = [Recipe(algorithm=name) for name in wanted if store.is_new(name)]
        if not recipes:
            return
        logger.info("Training on simulated evolutions, once: %s", ", ".join(wanted))
        places = {"rules": store.tables.base_folder, "outcomes": store.log.place}
        with start_child(TrainingRequest(store=store.root, recipes=recipes, **places)) as reports:
            for report in reports:
                if report.error:
                    raise EvocpError(*report.error)
                logger.info("%s: %3.0f%% %s", report.name, report.done * 100, report.step)
