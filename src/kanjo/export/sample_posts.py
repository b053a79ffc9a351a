"""Posts to look at a model with when the user gives none."""

from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.datasets_scripts.records import Record
from kanjo.datasets_scripts.sources import load_source
from kanjo.modeling.targets import ASPECTS


def sample_posts(split: str) -> list[Record]:
    """A few dozen from the embedded sample, a very short one and a long one."""
    records = [record for record in load_source("sample", ReadOptions()).records if record["split"] == split]
    records = records[:: len(records) // 30]
    long = "".join(record["text"] for record in records[:12])
    posts = [{"text": text, ASPECTS: [{"start": 0, "end": 1}]} for text in ("雨", long)]
    return posts + [{key: record[key] for key in ("text", ASPECTS)} for record in records]
