"""`kanjo push`, which is also `push_to_hub.py`."""

import argparse

from kanjo.hub.destinations import destination
from kanjo.hub.push import dataset_upload, model_upload

from .shared import DATA_HELP, add_option, add_reading_options, add_targets, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    model = kinds.add_parser("model", help="weights, config, processor, code and card")
    model.add_argument("folder", metavar="DIR")
    dataset = kinds.add_parser("dataset", help="Parquet files and a card")
    dataset.add_argument("data", nargs="+", metavar="D", help=DATA_HELP)
    add_targets(dataset)
    add_reading_options(dataset)
    for kind in (model, dataset):
        kind.add_argument("repo", metavar="REPO", help="a Hub id such as user/name, or a folder such as ./out")
        kind.add_argument("--public", action="store_true", help="repositories are private without this")
        kind.add_argument("--revision", help="the branch to push to (default: main)")
        add_option(kind, "--dry-run", action="store_true", help="list what would go, and send nothing")


def run(arguments: argparse.Namespace) -> None:
    target = destination(arguments.repo, arguments.kind, arguments.public, arguments.revision)
    if not arguments.dry_run:
        target.check()
    if arguments.kind == "model":
        upload = model_upload(arguments.folder, target.published_name)
    else:
        upload = dataset_upload(arguments.data, target.published_name, reading_options(arguments, arguments.targets))
    print(upload.listing() if arguments.dry_run else target.put(*upload))
