"""The CPs at which an evolution stops fitting under a league's cap."""

from evocp.arrays import Floats, Ints
from evocp.game.chains import ANY_IV, Chain
from evocp.game.leagues import LEAGUE_CAPS
from evocp.game.levels import SQUARES, TOP_STEP
from evocp.game.rules import Rules
from evocp.game.stats import ALL_IVS, LOWEST, SLACK, all_shown, raw_cp

_SQUARES = SQUARES[: TOP_STEP + 1]


def cutoffs(rules: Rules, chain: Chain) -> dict[str, tuple[int | None, int | None]]:
    """By league: the CP up to which the evolution always fits, and the highest at which it can."""
    ivs = ALL_IVS
    if chain.best_iv != ANY_IV:
        ivs = ivs[:, ivs[chain.best_iv] == ivs.max(axis=0)]
    now, evolved = (
        raw_cp(rules.base[:, [form]] + ivs, 1.0) for form in (chain.source, chain.target)
    )

    def steps_within(strength: Floats, cp: int, slack: float = 0.0) -> Ints:
        """For each IV triple, how many of the lowest steps show at most `cp`."""
        return _SQUARES.searchsorted((cp + 1) / (strength * (1 + slack)))

    def highest_cp(steps: Ints) -> int | None:
        some = steps > 0
        return int(all_shown(now[some] * SQUARES[steps[some] - 1]).max()) if some.any() else None

    found = {}
    for league, cap in LEAGUE_CAPS.items():
        sure = steps_within(evolved, cap, SLACK)
        fails = sure < len(_SQUARES)
        first_failure = int(all_shown(now[fails] * SQUARES[sure[fails]], -SLACK).min(initial=10**6))
        always = (
            highest_cp(steps_within(now, first_failure - 1)) if first_failure > LOWEST else None
        )
        found[league] = (always, highest_cp(steps_within(evolved, cap, -SLACK)))
    return found
