"""Running a command in the test's own process, which has Numba and scikit-learn loaded already."""

import logging
from contextlib import chdir
from types import SimpleNamespace

from typer.testing import CliRunner

from evocp.cli.main import app
from evocp.errors import EvocpError
from tests.support.commands import environment


class _Lines(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(record.getMessage())


def evocp(*arguments, cwd=".", status=0, **settings):
    """Like `commands.evocp`, for tests that are not about the process itself."""
    logger, log = logging.getLogger("evocp"), _Lines()
    level = logger.level
    logger.addHandler(log)
    logger.setLevel(logging.INFO)
    try:
        with chdir(cwd):
            done = CliRunner().invoke(app, [*map(str, arguments)], env=environment(**settings))
    finally:
        logger.removeHandler(log)
        logger.setLevel(level)
    if isinstance(done.exception, EvocpError):
        log.lines.append(f"Error: {done.exception}")
    elif not isinstance(done.exception, SystemExit | None):
        raise done.exception
    stderr = done.stderr + "\n".join(log.lines)
    assert done.exit_code == status, stderr
    return SimpleNamespace(stdout=done.stdout, stderr=stderr)
