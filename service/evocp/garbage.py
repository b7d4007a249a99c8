"""How often the command and the server look for reference cycles. The library leaves it alone."""

import gc


def collect_seldom() -> None:
    """The default of 700 new objects is far fewer than an import or a block of rows makes."""
    gc.set_threshold(50_000)
