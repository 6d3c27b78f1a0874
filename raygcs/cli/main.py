"""The `raygcs` command. Each subcommand's options and help come from its workflow function."""

import json
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter
from rich.console import Console

import raygcs
from raygcs import progress
from raygcs.cli.progress_bars import display_on
from raygcs.cli.summary import print_summary
from raygcs.errors import InputError, RunError

DONE, FAILED, REFUSED = 0, 1, 2
LISTING = ("compare", "compare_uq", "predict", "transfer_study")


def build_app() -> App:
    app = App(
        name="raygcs",
        help="Train, tune and sample neural surrogates of CO2 storage simulations.",
        help_epilogue="Add --json for one JSON object on standard output.",
        version=raygcs.__version__,
        default_parameter=Parameter(negative=()),
    )
    for order, name in enumerate(raygcs.COMMANDS):
        # `--models fno ufno`. In other commands --set would swallow the positional arguments.
        lists = Parameter(consume_multiple=name in LISTING)
        command, title = getattr(raygcs, name), name.removesuffix("_data").replace("_", "-")
        app.command(command, name=title, sort_key=order, default_parameter=lists)
    return app


def run(arguments: Sequence[str]) -> None:
    as_json = "--json" in arguments
    tokens = [argument for argument in arguments if argument != "--json"]
    command, bound, _ = build_app().parse_args(tokens, print_error=False, exit_on_error=False)
    if command.__name__ not in raygcs.COMMANDS:  # help, or the version
        command(*bound.args, **bound.kwargs)
        return
    # What libraries print must not mix with the result.
    with redirect_stdout(sys.stderr), progress.shown_on(display_on(Console(stderr=True))):
        result = command(*bound.args, **bound.kwargs)
    if as_json:
        print(json.dumps(result), flush=True)
    else:
        print_summary(command.__name__, result)
    if result.get("pid"):  # a server, which lives as long as this process
        os.waitpid(result["pid"], 0)
        raise RunError("MLflow's server stopped. Its output is in ui.log in the workspace.")


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    warnings.formatwarning = lambda message, *_, **__: f"raygcs: warning: {message}\n"
    try:
        run(sys.argv[1:] if arguments is None else arguments)
    except (InputError, CycloptsError) as error:
        _leave(REFUSED, error)
    except (RunError, OSError) as error:
        _leave(FAILED, error)
    except KeyboardInterrupt:
        _leave(FAILED, "interrupted.")
    sys.exit(DONE)


def _leave(status: int, message: object) -> NoReturn:
    print(f"raygcs: {message}", file=sys.stderr)
    sys.exit(status)
