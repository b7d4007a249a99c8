"""Whether the game's tables have changed under a stored model."""

import numpy as np

from evocp.arrays import Arrays, Ints
from evocp.errors import listing_some
from evocp.game.rules import load_rules
from evocp.inference.domain import Domain
from evocp.store.artifact import Artifact

_LISTED = 5


def snapshot(domain: Domain) -> Arrays:
    """The names and stats of the forms that a model answers for, to store with it."""
    rules, forms = domain.rules, _forms(domain)
    names = "\n".join(rules.display[forms]).encode()
    return {"forms": np.frombuffer(names, np.uint8), "stats": rules.base[:, forms].astype(np.int32)}


def staleness(artifact: Artifact, domain: Domain) -> str | None:
    """What has changed since it was trained, if anything that it answers for has."""
    rules, trained_under = domain.rules, artifact.manifest().rules
    if trained_under == rules.version:
        return None
    then = artifact.weights().training
    if not then:  # Format 1 names only the tables' version.
        built_in = load_rules()
        if trained_under != built_in.version:
            return f"It was trained under rules {trained_under}, whose stats may have differed."
        then = snapshot(Domain(built_in, ()))

    stats = dict(zip(then["forms"].tobytes().decode().split("\n"), then["stats"].T, strict=True))
    forms = _forms(domain)
    now = zip(rules.display[forms], rules.base.T[forms], strict=True)
    changed = [name for name, own in now if (stats.get(name, own) != own).any()]
    if not changed:
        return None
    return f"The stats of {listing_some(changed, _LISTED)} have changed since it was trained."


def _forms(domain: Domain) -> Ints:
    chains = domain.chains
    forms = np.union1d(chains.source[: chains.staying], chains.target[: chains.staying])
    return forms[forms >= 0]
