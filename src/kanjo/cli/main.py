"""Parsing the command line, and turning a user's mistake into one message."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from kanjo.modeling.errors import InputError
from kanjo.start_up import importing

from .threads import undo_launcher_default

COMMANDS = {
    "train": "train a model",
    "predict": "score the posts in a file",
    "evaluate": "measure a model against labels",
    "report": "draw predictions, an evaluation or an analysis as one HTML page",
    "export": "make a model's fast CPU form",
    "app": "annotate posts, or try a model, in a browser",
    "agreement": "measure how far annotators agree",
    "analyze": "describe the labels in a corpus",
    "push": "publish a model or a dataset on the Hub",
    "reproduce": "run a paper's experiments, and write its tables",
}


def _parse(argv: Sequence[str]) -> tuple[argparse.Namespace, str]:
    parser = argparse.ArgumentParser(prog="kanjo", description="Emotion intensity and polarity in Japanese posts.")
    parser.add_argument("--version", action="version", version=version("kanjo"))
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        # Each command imports only what it needs.
        if list(argv[:1]) == [name]:
            with importing():
                import_module(f"kanjo.cli.{name}").add_arguments(command)
    arguments = parser.parse_args(argv)
    return arguments, vars(arguments).pop("command")


def _log_to_stderr() -> None:
    logger = logging.getLogger("kanjo")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    if transformers := sys.modules.get("transformers"):
        transformers.logging.disable_progress_bar()


def main(argv: Sequence[str] | None = None) -> int:
    arguments, command = _parse(sys.argv[1:] if argv is None else argv)
    _log_to_stderr()
    undo_launcher_default()
    try:
        import_module(f"kanjo.cli.{command}").run(arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"kanjo {command}: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
