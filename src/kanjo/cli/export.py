"""`kanjo export`."""

import argparse
import logging
from pathlib import Path

import torch

from kanjo.datasets_scripts.cells import SPLITS
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.datasets_scripts.writers import Writers
from kanjo.evaluation.run import with_writers
from kanjo.export.run import export
from kanjo.modeling.errors import InputError, located
from kanjo.training.output_folder import OutputFolder

from .extras import needs_extra
from .models import open_model
from .shared import DATA_HELP, add_reading_options

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder or a Hub id")
    parser.add_argument("folder", metavar="DIR", help="where the export goes")
    parser.add_argument("--revision", help="a branch, tag or commit of a Hub model")
    parser.add_argument("--overwrite", action="store_true", help="replace the model in DIR")
    help_text = f"labelled posts on which to measure the loss of QWK: {DATA_HELP}"
    parser.add_argument("--data", nargs="+", action="extend", metavar="D", help=help_text)
    parser.add_argument("--split", choices=(*SPLITS, "all"), default="dev", help="of --data (default: %(default)s)")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    if Path(arguments.folder).resolve() == Path(arguments.model).resolve():
        raise InputError("the export would replace its own model, and cannot be trained further: choose another DIR")
    folder = OutputFolder(arguments.folder, arguments.overwrite, called="DIR")
    folder.check()
    analyze, options = open_model(arguments, device="cpu", dtype=torch.float32)
    records = []
    if arguments.data:
        records = with_writers(
            analyze.processor, load_corpus(arguments.data, options).split(arguments.split), Writers()
        )
        if not records:
            raise InputError(f"{', '.join(arguments.data)}: no post is in the {arguments.split} split (see --split)")
    with needs_extra("export"), located(arguments.model):
        comparison = export(analyze, folder, records)
    if comparison:
        print(comparison.table())
    logger.info("Saved the export in %s", arguments.folder)
