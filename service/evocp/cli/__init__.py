"""The command line.

`evocp NAME` is in NAME_command.py: the function NAME or, if it has subcommands, the Typer `app`.
"""
