"""The commands by their names."""

from importlib import import_module
from typing import Annotated

import typer

from bot.cli.output import emit

# Each command is the function of its name in this module of bot.cli.
_MODULES = {
    "check": "check",
    "align": "align",
    "verify": "verify",
    "review": "review",
    "serve": "serve",
    "worker": "serve",
    "doctor": "doctor",
}


def application(wanted: str | None = None) -> typer.Typer:
    """With the wanted command alone, if there is one of that name: importing them all takes seconds."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    for name in [wanted] if wanted in _MODULES else _MODULES:
        app.command(name)(getattr(import_module(f"bot.cli.{_MODULES[name]}"), name))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        emit(f"bbj-bot {version('bbj-bot')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Check BBj code and its planning files, here or on GitHub and GitLab."""
