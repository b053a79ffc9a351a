"""`kanjo app`."""

import argparse
import logging
import os
from pathlib import Path

from kanjo.annotation.consensus import export_records
from kanjo.annotation.reading import posts_to_annotate
from kanjo.annotation.store import Store
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import DEFAULT_SCALES

from .extras import needs_extra
from .shared import MODEL_HELP, add_loading_options, add_reading_options, reading_options

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--annotate", metavar="FILE", help="the posts to label")
    parser.add_argument("--database", type=Path, metavar="DB", help="where labels are kept (default: FILE.sqlite)")
    parser.add_argument("--model", help=f"{MODEL_HELP}: to try, and to suggest aspects")
    add_loading_options(parser)
    group = parser.add_argument_group("serving")
    group.add_argument("--host", default="127.0.0.1", help="any but a loopback address needs a token (%(default)s)")
    group.add_argument("--port", type=int, default=8000, help="0 takes a free one (%(default)s)")
    group.add_argument("--token", help="the secret that visitors need (default: $KANJO_TOKEN)")
    group = parser.add_argument_group("exporting instead of serving")
    group.add_argument("--export", type=Path, metavar="OUT.jsonl", help="write the labels as records to train on")
    group.add_argument("--annotator", metavar="NAME", help="only this annotator's (default: everyone's, merged)")
    group.add_argument("--overwrite", action="store_true", help="replace OUT.jsonl")
    add_reading_options(parser)


def _database(arguments: argparse.Namespace) -> Path:
    if arguments.annotate == "-" and not arguments.database:
        raise InputError("posts from stdin need a --database")
    return Path(arguments.database or f"{Path(arguments.annotate)}.sqlite")


def _export(arguments: argparse.Namespace) -> None:
    output = arguments.export
    if not (arguments.annotate or arguments.database):
        raise InputError("--export needs --annotate FILE or --database DB")
    if output.suffix.lower() != ".jsonl":
        raise InputError(f"--export {output}: the name ends in .jsonl")
    if output.exists() and not arguments.overwrite:
        raise InputError(f"--export {output} exists: choose another name, or pass --overwrite")
    records = export_records(Store(_database(arguments)).annotated_posts(), arguments.annotator)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(records)
    print(output)


def _open_store(arguments: argparse.Namespace) -> Store:
    """With no file, the database's own posts are served."""
    if not arguments.annotate:
        return Store(arguments.database)
    posts = posts_to_annotate(arguments.annotate, reading_options(arguments, DEFAULT_SCALES))
    store = Store(_database(arguments), create=True)
    if gone := store.set_posts(posts):
        logger.info("%d labelled posts are no longer in %s. They stay in the export.", gone, arguments.annotate)
    logger.info("%s posts. Labels are kept in %s", f"{len(posts):,}", store.path)
    return store


def run(arguments: argparse.Namespace) -> None:
    if arguments.export:
        _export(arguments)
        return
    with needs_extra("app"):
        from kanjo.app.estimator import Estimator
        from kanjo.app.guard import is_loopback
        from kanjo.app.server import create_app, serve

    if arguments.annotator:
        raise InputError("--annotator goes with --export. On the page, each annotator types their name")
    if not (arguments.annotate or arguments.database or arguments.model):
        raise InputError("pass --annotate FILE, --model MODEL, or both")
    if not 0 <= arguments.port < 2**16:
        raise InputError(f"--port {arguments.port} is not in 0..65535")
    token = arguments.token or os.environ.get("KANJO_TOKEN")
    if not token and not is_loopback(arguments.host):
        raise InputError(f"--host {arguments.host} lets other machines in, so it needs --token or KANJO_TOKEN")
    if token and not all("!" <= character <= "~" for character in token):
        raise InputError("a token has only ASCII letters, digits and punctuation")
    store = _open_store(arguments) if arguments.annotate or arguments.database else None
    estimator = None
    if arguments.model:
        from .models import open_model

        estimator = Estimator(open_model(arguments)[0])
        if store and not estimator.finds_aspects:
            logger.warning(
                "This model finds no aspects, so it suggests none (`--task multitask` trains one that does)."
            )
    serve(create_app(store, estimator, token), arguments.host, arguments.port, token)
