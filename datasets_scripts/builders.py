"""A corpus as `datasets` builders with typed features.

>>> dataset = HistoryBuilder(load_corpus(["wrime-ver2"])).build()  # doctest: +SKIP
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import datasets
import pyarrow as pa

from kanjo.modeling.targets import ASPECTS, DEFAULT_SCALES, VIEWS, Scales

from .cells import SPLITS
from .corpus import Corpus, labelled_targets, load_corpus
from .credits import describe
from .records import Record
from .splits import split_off_history


def features_of(records: list[Record], scales: Scales) -> datasets.Features:
    """Only what the records have. A writer's profile is never among it."""
    targets = labelled_targets(records, scales)
    labels = {group: {name: datasets.Value("int32") for name in names} for group, names in targets.items()}
    fields = [
        name for name in ("id", "text", "writer_id", "time", "split") if any(name in record for record in records)
    ]
    features: dict[str, Any] = {name: datasets.Value("string") for name in fields}
    features.update({view: labels[view] for view in VIEWS if view in labels})
    if any("readers" in record for record in records):
        features["readers"] = datasets.List(labels["reader"])
    if any(ASPECTS in record for record in records):
        span = {"term": datasets.Value("string"), "start": datasets.Value("int32"), "end": datasets.Value("int32")}
        features[ASPECTS] = datasets.List({**span, **({"labels": labels[ASPECTS]} if ASPECTS in labels else {})})
    return datasets.Features(features)


def _encodable(record: Record) -> Record:
    """Arrow holds no lone surrogate. One character takes its place, so offsets stay right."""
    texts = {key: value.encode(errors="replace").decode() for key, value in record.items() if isinstance(value, str)}
    return record | texts | ({ASPECTS: list(map(_encodable, record[ASPECTS]))} if ASPECTS in record else {})


class PostsBuilder(datasets.ArrowBasedBuilder):  # type: ignore[misc]
    """A row a post, in train, dev and test."""

    summary = "every post"

    def __init__(self, corpus: Corpus, scales: Scales = DEFAULT_SCALES, **options: Any) -> None:
        self.corpus, self.scales = corpus, scales
        self.records = {split: records for split, records in self.split_records(corpus.records).items() if records}
        self.columns = features_of([record for records in self.records.values() for record in records], scales)
        # The schema picks the keys. What is missing is null, never 0.
        self.rows = {
            split: pa.RecordBatch.from_pylist(list(map(_encodable, records)), self.columns.arrow_schema)
            for split, records in self.records.items()
        }
        digest = hashlib.sha256(f"{self.columns}{list(self.rows)}".encode())
        for rows in self.rows.values():
            digest.update(rows.serialize())
        self.content_hash = digest.hexdigest()[:32]
        # The cache is keyed on the config's name, so a changed source can never give the old rows.
        super().__init__(config_name=self.content_hash, **options)

    def split_records(self, records: list[Record]) -> dict[str, list[Record]]:
        return {split: [record for record in records if record["split"] == split] for split in SPLITS}

    def build(self) -> datasets.DatasetDict:
        self.download_and_prepare()
        return self.as_dataset()

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=self.columns, license="\n".join(map(describe, self.corpus.credits)))

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in self.rows]

    def _generate_tables(self, split: str) -> Iterator[tuple[int, Any]]:
        yield 0, pa.Table.from_batches([self.rows[split]])


class HistoryBuilder(PostsBuilder):
    """The personality paper's protocol."""

    summary = "each writer's earliest 15% as `history`, and the rest in train, dev and test"

    def split_records(self, records: list[Record]) -> dict[str, list[Record]]:
        history, rest = split_off_history(records)
        return {"history": history, **super().split_records(rest)} if history else {}


class AspectsBuilder(PostsBuilder):
    summary = "the posts that were annotated for aspects, each whole in one split"

    def split_records(self, records: list[Record]) -> dict[str, list[Record]]:
        return super().split_records([record for record in records if ASPECTS in record])


class WrimeBuilder(PostsBuilder):
    """An upstream release: `ver1` or `ver2`."""

    def __init__(self, version: str = "ver2", **options: Any) -> None:
        super().__init__(load_corpus([f"wrime-{version}"]), **options)
