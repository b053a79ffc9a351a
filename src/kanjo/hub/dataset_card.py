"""The dataset card. Its metadata is what lets `load_dataset` work with no script."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import DatasetCard, DatasetCardData

from kanjo.datasets_scripts.builders import PostsBuilder
from kanjo.datasets_scripts.corpus import count_levels, labelled_targets
from kanjo.datasets_scripts.credits import card_license, describe, strictest_first
from kanjo.evaluation.tables import markdown_table
from kanjo.modeling.targets import list_heads


def parquet_path(config: str, split: str) -> str:
    return f"data/{config}/{split}.parquet"


def _describe_config(builder: PostsBuilder) -> dict[str, Any]:
    records = [record for records in builder.records.values() for record in records]
    targets = labelled_targets(records, builder.scales)
    counts = count_levels(records, list_heads(builder.scales, targets, targets))
    levels = sorted({level for head in counts for level in range(head.low, head.high + 1)})
    distribution = [
        [head.name, *(each[level - head.low] if head.low <= level <= head.high else "" for level in levels)]
        for head, each in counts.items()
    ]
    sizes = [
        [
            split,
            len(rows),
            len({row.get("writer_id") for row in rows} - {None}),
            sum(len(row.get("aspects", ())) for row in rows),
        ]
        for split, rows in builder.records.items()
    ]
    return {
        "summary": builder.summary,
        "schema": markdown_table([[f.name, f"`{f.type}`"] for f in builder.columns.arrow_schema], ["column", "type"]),
        "sizes": markdown_table(sizes, ["split", "posts", "writers", "aspects"]),
        "distribution": markdown_table(distribution, ["labels at level", *map(str, levels)]),
    }


def dataset_card(builders: Mapping[str, PostsBuilder], name: str) -> str:
    credits = strictest_first(credit for builder in builders.values() for credit in builder.corpus.credits)
    configs = [
        {
            "config_name": config,
            # `load_dataset` keys its cache on this, and would otherwise give a changed folder's old rows.
            "description": f"content {builder.content_hash}",
            "default": index == 0,
            "data_files": [{"split": split, "path": parquet_path(config, split)} for split in builder.rows],
        }
        for index, (config, builder) in enumerate(builders.items())
    ]
    data = DatasetCardData(
        language="ja" if credits else None,
        license=card_license(credits),
        task_categories=["text-classification"],
        tags=["kanjo"],
        configs=configs,
    )
    card = DatasetCard.from_template(
        data,
        template_str=Path(__file__).with_suffix(".jinja").read_text(encoding="utf-8"),
        name=name,
        credits=[describe(credit) for credit in credits],
        configs={config: _describe_config(builder) for config, builder in builders.items()},
    )
    return str(card)
