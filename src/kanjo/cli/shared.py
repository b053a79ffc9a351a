"""Options that several commands take."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from kanjo.datasets_scripts.cells import DATE_ORDERS
from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.evaluation.scores import SUMMARIES
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import DEFAULT_SCALES, Scales

DATA_HELP = "files, folders, Hub dataset ids, wrime-ver1, wrime-ver2 or sample"
MODEL_HELP = "a folder, a Hub id or an export"
MOST_LEVELS = 101
_TARGET = re.compile(r"([^=]+?)(?:\s*=\s*([-+]?\d+)\.\.([-+]?\d+))?")


def add_option(parser: Any, name: str, **settings: Any) -> None:
    """Both `--text-column` and `--text_column` work, since `TrainingArguments` uses underscores."""
    parser.add_argument(*dict.fromkeys([name, "--" + name[2:].replace("-", "_"), name.replace("_", "-")]), **settings)


def parse_targets(text: str) -> Scales:
    scales: dict[str, list[int]] = {}
    for item in text.split(","):
        match = _TARGET.fullmatch(item.strip())
        if not match or not (match[2] or match[1] in DEFAULT_SCALES):
            raise argparse.ArgumentTypeError(f"{item!r} is not NAME=LOW..HIGH, an emotion or polarity")
        low, high = (int(match[2]), int(match[3])) if match[2] else DEFAULT_SCALES[match[1]]
        if not 0 < high - low < MOST_LEVELS or match[1] in (*SUMMARIES, *scales):
            raise argparse.ArgumentTypeError(f"{item!r} needs 2 to {MOST_LEVELS} levels and a name of its own")
        scales[match[1]] = [low, high]
    return scales


def parse_share(text: str) -> float:
    if not 0 <= (share := float(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not at least 0 and below 1")
    return share


def parse_device(text: str) -> str:
    import torch

    try:
        torch.empty(0, device=text)
    except (RuntimeError, AssertionError):
        raise argparse.ArgumentTypeError(f"there is no device {text!r} here") from None
    return text


def add_targets(parser: argparse.ArgumentParser) -> None:
    help_text = "your own scales, as in empathy=1..7,distress=1..7 (default: the eight emotions and polarity)"
    parser.add_argument("--targets", type=parse_targets, default=DEFAULT_SCALES, help=help_text)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files")
    add_option(group, "--text-column", metavar="HEADER", help="the column that holds the posts")
    help_text = "which column holds a field or label, as in writer_id=投稿者,joy=嬉しさ"
    group.add_argument("--columns", action="append", default=[], metavar="NAME=HEADER,...", help=help_text)
    group.add_argument("--sheet", metavar="NAME", help="which sheet of a workbook, where several have posts")
    add_option(group, "--date-order", choices=DATE_ORDERS, help="how to read a date such as 01/02/2024")
    group.add_argument("--encoding", help="needed only for text that is not UTF-8, UTF-16 or CP932")


def _column_mapping(items: Sequence[str]) -> dict[str, str]:
    mapping = {}
    for item in (item for group in items for item in group.split(",")):
        name, _, header = item.partition("=")
        if not name.strip() or not header.strip():
            raise InputError(f"--columns: {item!r} is not NAME=HEADER")
        mapping[name.strip()] = header.strip()
    return mapping


def reading_options(arguments: argparse.Namespace, scales: Scales) -> ReadOptions:
    text = {"text": arguments.text_column} if arguments.text_column else {}
    return ReadOptions(
        scales,
        {**_column_mapping(arguments.columns), **text},
        arguments.encoding,
        arguments.sheet,
        arguments.date_order,
    )


def add_loading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--revision", help="a branch, tag or commit of a Hub model")
    parser.add_argument(
        "--device", type=parse_device, help="cpu, cuda, cuda:1... (default: the GPU where there is one)"
    )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    add_loading_options(parser)
    parser.add_argument("--personality", metavar="FILE", help="writers' profiles, joined on writer id")
    parser.add_argument("--history", metavar="FILE", help="writers' earlier labelled posts, joined on writer id")
