"""evocp compile"""

from typer import Typer

from evocp.compiling import compile_loops

app = Typer(add_completion=False)


@app.command("compile")
def compile_all() -> None:
    """Compile evocp's loops now, so that an install that is then made read-only never has to."""
    import evocp.outcomes.monitor  # noqa: F401  # It imports every loop.

    compile_loops()
