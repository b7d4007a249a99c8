"""`formula`, with some forms' stats in doubt."""

from evocp.game.rules import load_rules
from evocp.inference.formula import Formula


def doubting(*names, margin=0.05):
    rules = load_rules()
    forms = [rules.names.index[name] for name in names]
    rules.is_provisional[forms], rules.margin[forms] = True, margin
    return Formula(rules)
