"""What `--data` names: a file, a folder, a Hub dataset, a WRIME release or the embedded sample."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kanjo.modeling.errors import InputError, located

from . import chabsa
from .cells import split_named
from .columns import ReadOptions, header_test
from .credits import CHABSA, SAMPLE, WRIME, Credit
from .hub_datasets import is_dataset_folder, open_dataset
from .profiles import read_profiles
from .records import Record, RecordParser, looks_like_wrime
from .tables import SUFFIXES, Row, local_file, read_table
from .wrime import BLOB_IDS, fetch_wrime

SAMPLE_FOLDER = Path(__file__).with_name("sample")
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+(@[^:]+)?(:[\w-]+)?")


@dataclass
class Source:
    """`name` is fit to publish: it holds no local path."""

    name: str
    records: list[Record] = field(default_factory=list)
    credits: list[Credit] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)

    def add(self, name: str, rows: Iterable[Row], options: ReadOptions, split: str | None = None) -> None:
        parser = RecordParser(name, options)
        for row in _named(name, rows):
            is_report = chabsa.is_report(row.cells)
            self.credits += [CHABSA] if is_report and CHABSA not in self.credits else []
            for each in _named(name, chabsa.expand_reports([row])):
                self.records.append({**({"split": split} if split else {}), **parser(each)})
        parser.report()
        self.headers |= parser.headers
        self.credits += [WRIME] if looks_like_wrime(parser.headers) and WRIME not in self.credits else []

    def add_file(self, name: str | Path, options: ReadOptions, split: str | None = None) -> None:
        with local_file(name) as path:
            self.add(str(name), _file_rows(path, options), options, split)


def _named(name: str, rows: Iterable[Row]) -> Iterator[Row]:
    with located(name):
        yield from rows


def _file_rows(path: Path, options: ReadOptions) -> Iterator[Row]:
    yield from read_table(path, header_test("text", options), options.encoding, options.sheet).rows


def _data_files(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """Each file, with the split that its sub-folder or its own name gives."""
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        is_note = path.stem.lower() in ("readme", "license", "licence")
        if (
            path.is_file()
            and path.suffix.lower() in SUFFIXES
            and not is_note
            and not any(p.startswith((".", "~$")) for p in parts)
        ):
            names = [*parts[:-1], re.split(r"[-_.]", path.name)[0]]
            yield path, next(filter(None, map(split_named, names)), None)


def load_source(name: str, options: ReadOptions) -> Source:
    path = Path(name)
    source = Source(path.resolve().name if path.exists() else name)
    if name == "sample":
        source.add_file(SAMPLE_FOLDER / "posts.jsonl", ReadOptions(options.scales))
        profiles = read_profiles(SAMPLE_FOLDER / "personality.csv")
        source.records = [{**record, "personality": profiles[record["writer_id"]]} for record in source.records]
        source.name, source.credits = name, [SAMPLE]
    elif name in BLOB_IDS:
        with located(name):
            downloaded = fetch_wrime(name)
        source.add(name, _file_rows(downloaded, ReadOptions(encoding="utf-8")), options)
    elif is_dataset_folder(name) or (
        not path.exists() and path.suffix.lower() not in SUFFIXES and _HUB_ID.fullmatch(name)
    ):
        with located(name):
            splits, source.credits = open_dataset(name)
        for split, rows in splits.items():
            # A Hub dataset that was never split has all its rows under "train".
            source.add(
                f"{name} ({split})", rows, options, split_named(split) if len(splits) > 1 or split != "train" else None
            )
        source.name = path.resolve().name if is_dataset_folder(name) else name
    elif path.is_dir():
        for file, its_split in _data_files(path):
            source.add_file(file, options, its_split)
    else:
        source.add_file(name, options)
    if not source.records:
        raise InputError(f"{name}: there are no rows")
    return source
