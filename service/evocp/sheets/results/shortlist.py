"""Judging a box for one league: a line for each thing that each Pokémon can become, or stay."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, get_args

import numpy as np

from evocp.game.chains import NO_TARGET
from evocp.game.cutoffs import weak_leagues
from evocp.game.leagues import LEAGUE_CAPS
from evocp.game.levels import LEVELS
from evocp.game.ranks import top_step_of
from evocp.game.remarks import is_random, remarks_on_others
from evocp.game.search_strings import Language, pokemon_search
from evocp.game.stats import LOWEST
from evocp.inference.outputs import Evolution
from evocp.inference.prediction import Predictions, predict
from evocp.inference.replies import RowError, batch_reply
from evocp.inference.request.fields import about
from evocp.sheets.results.json_result import ReadRow, row_results
from evocp.sheets.results.sheet_result import PredictedBlock, SheetResult

Verdict = Literal["fits", "maybe", "weak", "over", "error", "history"]
_VERDICTS = get_args(Verdict)
_ITSELF = ""
_KEPT = [*ReadRow.__annotations__, "species", "error"]


class ShortlistLine(ReadRow):
    """One Pokémon as one thing that it can be. An `error` or `history` line has no `outcome`."""

    verdict: Annotated[Verdict, about("`weak` may fit, but its species never nears the cap.")]
    species: NotRequired[str]
    outcome: NotRequired[Annotated[Evolution, about("Its `leagues` has only this league.")]]
    evolves: NotRequired[bool]
    conditional: NotRequired[Annotated[bool, about("It depends on `requires` or on the `note`.")]]
    if_purified: NotRequired[Annotated[Evolution, about("A shadow's outcome if purified first.")]]
    purifying_helps: NotRequired[Annotated[bool, about("It then fits with a better rank.")]]
    note: NotRequired[str]
    error: NotRequired[RowError]


class Order(NamedTuple):
    """What lines are sorted by, the lowest first."""

    verdict: int
    rank: float = 0
    risk: float = 0
    gap_to_cap: int = 0
    stardust: float = 0


def entry_of(outcome: Any) -> Any:
    """A line's outcome's level, rank and cost, or else an empty dict."""
    return next(iter((outcome or {}).get("leagues", {}).values()), {})


class Judge:
    def __init__(self, result: SheetResult, league: str, language: Language) -> None:
        self._result, self._league, self._language = result, league, language
        self._rules, self._cap = result.model.domain.rules, LEAGUE_CAPS[league]
        self._weak_leagues = lru_cache(maxsize=None)(weak_leagues)
        self._top_step = top_step_of(result.options.level_cap)

    def lines(self, part: PredictedBlock) -> Iterator[ShortlistLine]:
        purified = self._purified(part.predictions)
        for at, result in enumerate(row_results(part, self._language)):
            line: Any = {key: result[key] for key in _KEPT if key in result}
            if "history" in result or "error" in result:
                yield line | {"verdict": "history" if "history" in result else "error"}
                continue
            if self._result.model.domain.is_formula:
                row = part.predictions.rows[at]
                line["level_range"] = LEVELS.item(row.first_step), LEVELS.item(row.last_step)
            if_purified = purified.get(at, {})
            for outcome in result["evolutions"]:
                evolving = self._evolving(line, result, outcome)
                yield self._judged(evolving, outcome, if_purified.get(outcome["species"]))
            staying = self._staying(line, result)
            yield self._judged(staying, self._itself(result), if_purified.get(_ITSELF))

    def order(self, line: ShortlistLine) -> Order:
        verdict = _VERDICTS.index(line["verdict"])
        if (outcome := line.get("outcome")) is None:
            return Order(verdict)
        entry, chance = entry_of(outcome), self._chance(outcome)
        gap = abs(self._cap - entry.get("cp", outcome.get("unboosted_cp", outcome["cp"])))
        return Order(verdict, entry.get("rank", inf), 1 - chance, gap, entry.get("stardust", inf))

    def _purified(self, predictions: Predictions) -> dict[int, dict[str, Any]]:
        """For each shadow that is not to be purified, its outcomes if it were, by their target."""
        model, batch = predictions.model, predictions.batch
        can_be = batch.flag("shadow") & ~batch.flag("purify") & predictions.errors.ok
        rows = np.flatnonzero(can_be & model.domain.is_formula).tolist()
        shadows = batch.take(rows)
        shadows = replace(shadows, numbers=shadows.numbers | {"purify": np.ones(len(rows))})
        results = batch_reply(predict(model, shadows, self._result.options))["results"]
        outcomes: dict[int, dict[Any, Any]] = {}
        for row, result in zip(rows, results, strict=True):
            if "error" not in result:
                outcomes[row] = {one["species"]: one for one in result["evolutions"]}
                outcomes[row][_ITSELF] = self._itself(result)
        return outcomes

    def _evolving(self, line: Any, result: Any, outcome: Any) -> Any:
        """The line, with only those parts of its row's note that hold for this evolution."""
        rules, note, index = self._rules, result.get("note", ""), self._rules.names.index
        is_conditional = "requires" in outcome or "may_not_evolve" in result
        ends = index[result["species"]], index.get(outcome["species"], NO_TARGET)
        if note and (chain := rules.chains.between.get(ends)) is not None:
            for remark in remarks_on_others(rules, chain):
                note = note.replace(remark, "")
            is_conditional |= is_random(rules, rules.chains.all[chain])
        line = line | {"conditional": is_conditional, "evolves": True}
        if note.strip():
            line["note"] = " ".join(note.split())
        return line

    def _staying(self, line: Any, result: Any) -> Any:
        line = line | {"evolves": False}
        if "note" in result and not result["evolutions"]:
            line["note"] = result["note"]
        if self._is_mega(result):  # Its CP would find it only while it is a mega.
            form, pokemon = self._rules.names.index[result["species"]], dict(result["pokemon"])
            pokemon.pop("cp", None)
            line["search"] = pokemon_search(self._rules, form, pokemon, self._language)
        return line

    def _itself(self, result: Any) -> Any:
        """The outcome of not evolving."""
        ranks = {key: result[key] for key in ("leagues", "provisional") if key in result}
        if "unevolved" in result:
            if self._rules.is_provisional[self._rules.names.index[result["species"]]]:
                ranks["provisional"] = True  # A mega's outcome is of another form.
            return result["unevolved"] | ranks
        cp = result["pokemon"]["cp"]
        outcome = {"species": result["species"], "cp": cp, "low": cp, "high": cp}
        if result["pokemon"].get("best_buddy") or self._is_mega(result):
            return outcome | {"low": LOWEST}  # A learned model cannot say how much lower it is.
        outcome["fits"] = {league: float(cp <= cap) for league, cap in LEAGUE_CAPS.items()}
        return outcome | ranks

    def _judged(self, line: Any, outcome: Any, if_purified: Any) -> ShortlistLine:
        chance, form = self._chance(outcome), self._rules.names.index.get(outcome["species"])
        verdict = "over" if chance == 0 else "fits" if chance == 1 else "maybe"
        weak_in = () if form is None else self._weak_leagues(self._rules, form, self._top_step)
        line["verdict"] = "weak" if chance and self._league in weak_in else verdict
        line["outcome"] = self._for_league(outcome)
        if if_purified:
            line["if_purified"] = self._for_league(if_purified)
            before, after = (entry_of(line[key]).get("rank") for key in ("outcome", "if_purified"))
            line["purifying_helps"] = bool(before and after and after < before)
        judged: ShortlistLine = line
        return judged

    def _for_league(self, outcome: Any) -> Any:
        if "leagues" in outcome:
            entry = outcome["leagues"].get(self._league)
            outcome["leagues"] = {self._league: entry} if entry else {}
        return outcome

    def _chance(self, outcome: Evolution) -> float:
        """A learned model has only its 90% range, which includes any boost."""
        if "fits" in outcome:
            return outcome["fits"][self._league]
        cap = self._cap * outcome["cp"] / outcome.get("unboosted_cp", outcome["cp"])
        return 1 if outcome["high"] <= cap else 0 if outcome["low"] > cap else 0.5

    def _is_mega(self, result: Any) -> bool:
        return self._rules.forms[self._rules.names.index[result["species"]]].is_mega
