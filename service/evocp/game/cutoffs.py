"""The CPs at which an evolution stops fitting under a league's cap, and who never nears one."""

from evocp.arrays import Floats, Ints
from evocp.game.chains import ANY_IV, Chain
from evocp.game.leagues import LEAGUE_CAPS
from evocp.game.levels import MULTIPLIERS, POWERED_STEP, SQUARES, TOP_STEP
from evocp.game.rules import Rules
from evocp.game.stats import ALL_IVS, LOWEST, MAX_IV, SLACK, all_shown, raw_cp

_SQUARES = SQUARES[: TOP_STEP + 1]
# A rank compares a species only with itself, so a perfect Caterpie must not head Great League.
_WEAK_SHARE_OF_CAP = 0.9


def weak_leagues(rules: Rules, form: int, top_step: int = POWERED_STEP) -> list[str]:
    """Those in which even a perfect one, fully powered up, ends well below the cap."""
    highest = raw_cp(rules.base[:, form] + MAX_IV, MULTIPLIERS[top_step]) * (1 + rules.margin[form])
    return [league for league, cap in LEAGUE_CAPS.items() if highest < cap * _WEAK_SHARE_OF_CAP]


def cutoffs(rules: Rules, chain: Chain) -> dict[str, tuple[int | None, int | None]]:
    """By league: the CP up to which the evolution always fits, and the highest at which it can.

    Where stats are in doubt, both hold for any stats within their margins.
    """
    own_margin = rules.margin[chain.source]
    margin = own_margin + rules.margin[chain.target]
    ivs = ALL_IVS
    if chain.best_iv != ANY_IV:
        ivs = ivs[:, ivs[chain.best_iv] == ivs.max(axis=0)]
    now = raw_cp(rules.base[:, [chain.source]] + ivs, 1.0)
    evolved = raw_cp(rules.base[:, [chain.target]] + ivs, 1.0)

    def steps_within(strength: Floats, cp: int, slack: float = 0.0) -> Ints:
        """For each IV triple, how many of the lowest steps show at most `cp`."""
        return _SQUARES.searchsorted((cp + 1) / (strength * (1 + slack)))

    def highest_cp(steps: Ints, slack: float = 0.0) -> int | None:
        some = steps > 0
        highest = all_shown(now[some] * SQUARES[steps[some] - 1], slack)
        return int(highest.max()) if some.any() else None

    found = {}
    for league, cap in LEAGUE_CAPS.items():
        # A prediction rounds widened bounds outwards.
        sure = steps_within(evolved, cap - int(margin > 0), SLACK + margin)
        fails = sure < len(_SQUARES)
        failing = all_shown(now[fails] * SQUARES[sure[fails]], -SLACK - own_margin)
        first_failure = int(failing.min(initial=10**6))
        always = None
        if first_failure > LOWEST:
            always = highest_cp(steps_within(now, first_failure - 1))
        possible = steps_within(evolved / (1 + margin), cap + int(margin > 0), -SLACK)
        found[league] = (always, highest_cp(possible, own_margin))
    return found
