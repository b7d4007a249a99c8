"""Where each form can go, as arrays that a whole batch can index."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evocp.arrays import ABSENT, Ints, Texts
from evocp.game.forms import GENDER_NAMES, GENDERS, Branch, Stage, Way
from evocp.game.stats import IV_NAMES

NO_TARGET = -1
ANY_IV = -1
_NEEDED_BY_WAY = {Way.EVENT: "an event", Way.MEGA: "Mega Energy"}


class Chain(NamedTuple):
    """Branches taken one after another, between forms given by index."""

    source: int
    stage: Stage
    target: int
    gender: int = 0
    """The gender that it needs, or 0."""
    best_iv: int = ANY_IV
    """The IV that must be highest."""
    branches: tuple[Branch, ...] = ()

    @property
    def condition(self) -> str | None:
        """What the Pokémon itself must be."""
        if self.best_iv != ANY_IV:
            return f"highest in its {IV_NAMES[self.best_iv]} IV"
        return GENDER_NAMES.get(self.gender)

    @property
    def requires(self) -> str | None:
        """All that it takes besides candy."""
        parts = [self.condition]
        for branch in self.branches:
            parts += [_NEEDED_BY_WAY.get(branch.way), *branch.needs]
        return ", ".join(dict.fromkeys(filter(None, parts))) or None

    def cost(self, *, purified: bool, traded: bool) -> tuple[int, int]:
        """Stardust and candy. Candy is ABSENT where the tables do not know it."""
        candy = 0
        for branch in self.branches:
            if traded and branch.free_if_traded:
                continue
            if branch.candy is None:
                candy = ABSENT
                break
            is_cheaper = purified and branch.way is not Way.FORM_CHANGE
            candy += branch.candy * 9 // 10 if is_cheaper else branch.candy
        return sum(branch.stardust for branch in self.branches), candy


class Chains:
    """Sorted by source and stage, so that a form's are one slice.

    The arrays go on past `all`, with a chain of no branches for each form: `staying + form` is the
    index of not evolving.
    """

    def __init__(self, chains: Iterable[Chain], forms: int) -> None:
        self.all = sorted(chains, key=lambda chain: chain[:2])
        self.staying = len(self.all)
        own = np.arange(forms)
        going = np.array([chain[:5] for chain in self.all], dtype=np.int64).reshape(-1, 5).T
        stays = np.broadcast_arrays(own, Stage.BY_NAME, own, 0, ANY_IV)
        self.source, self.stage, self.target, self.gender, self.best_iv = np.hstack([going, stays])

        keys, origins = going[0] * len(Stage) + going[1], own * len(Stage)
        self.start = keys.searchsorted(origins)
        self.stop = [keys.searchsorted(origins + stage, side="right") for stage in Stage]

    def of(self, form: int, up_to: Stage = Stage.BY_NAME) -> range:
        """The indices of the chains that leave `form`."""
        return range(self.start[form], self.stop[up_to][form])

    def leaving(self, form: int, up_to: Stage = Stage.BY_NAME) -> list[Chain]:
        return [self.all[at] for at in self.of(form, up_to)]

    @cached_property
    def between(self) -> dict[tuple[int, int], int]:
        """Each chain's index, by its source and target."""
        return {(chain.source, chain.target): at for at, chain in enumerate(self.all)}

    @cached_property
    def base_form(self) -> Ints:
        """For each form, itself or, for a mega, the form to which it returns."""
        forms = np.arange(len(self.start))
        for chain in reversed(self.all):
            if [branch.way for branch in chain.branches] == [Way.MEGA]:
                forms[chain.target] = chain.source
        return forms

    @cached_property
    def requires(self) -> Texts:
        """Empty where a chain takes nothing but candy."""
        texts = np.full(len(self.source), "", dtype=object)
        texts[: self.staying] = [chain.requires or "" for chain in self.all]
        return texts


def trace(branches: Sequence[Branch], index: Mapping[str, int]) -> Iterator[Chain]:
    """The shortest chain from each form to each that it can become."""
    leaving = defaultdict(list)
    for branch in branches:
        leaving[index[branch.source]].append(branch)

    for source in list(leaving):
        chains = [Chain(source, Stage.NEXT, source)]
        reached = {source}
        for chain in chains:  # Grows as it is walked: breadth first.
            for branch in leaving[chain.target]:
                target = index[branch.target]
                # Keldeo's forms are one form here, so its change leads back to itself.
                if target not in reached or (branch.source == branch.target and len(chains) == 1):
                    reached.add(target)
                    chains.append(_extended(chain, branch, target))
        yield from chains[1:]


def _extended(chain: Chain, branch: Branch, target: int) -> Chain:
    by_name = branch.way is not Way.EVOLUTION or chain.stage is Stage.BY_NAME
    condition = branch.condition
    return Chain(
        chain.source,
        Stage.BY_NAME if by_name else Stage.LATER if chain.branches else Stage.NEXT,
        target,
        GENDERS.get(condition, chain.gender),
        IV_NAMES.index(condition) if condition in IV_NAMES else chain.best_iv,
        (*chain.branches, branch),
    )
