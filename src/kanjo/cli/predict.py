"""`kanjo predict`."""

import argparse
import os
from pathlib import Path

import torch
from accelerate import PartialState

from kanjo.datasets_scripts.tables import local_file
from kanjo.inference.input_file import InputFile
from kanjo.inference.output_formats import SUFFIXES
from kanjo.inference.personalization import load_writers
from kanjo.inference.predict_file import check_output, fields_for, predict_to_file, predict_to_stdout
from kanjo.modeling.errors import InputError

from .models import open_model
from .shared import add_model_options, add_reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "file", metavar="FILE", help="CSV, TSV, XLSX, JSON, JSON Lines, Parquet, plain text, or - for stdin"
    )
    parser.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help=f"{', '.join(SUFFIXES)} (default: JSON Lines on stdout)"
    )
    add_reading_options(parser)


def _launched_processes(arguments: argparse.Namespace) -> PartialState | None:
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        return None
    if not arguments.output or arguments.file == "-":
        raise InputError("several processes need a FILE to read and an --output to write")
    return PartialState(cpu=arguments.device == "cpu" or not torch.accelerator.is_available())


def run(arguments: argparse.Namespace) -> None:
    writer_files = [name for name in (arguments.personality, arguments.history) if name]
    if arguments.output:
        check_output(arguments.output, [arguments.file, *writer_files])
    state = _launched_processes(arguments)
    with local_file(arguments.file) as path:
        analyze, options = open_model(arguments, device=state.device if state else arguments.device)
        writers = load_writers(analyze.processor, arguments.personality, arguments.history, options)
        file = InputFile(arguments.file, path, options, fields_for(analyze.processor), needs_writers=bool(writer_files))
        if arguments.output:
            predict_to_file(analyze, file, writers, arguments.output, writer_files, state)
        else:
            predict_to_stdout(analyze, file, writers)
    if state:
        state.destroy_process_group()
