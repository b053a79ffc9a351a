"""Publishing a model or a dataset: only listed files, in one commit."""

import io
import logging
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from transformers import AutoConfig

from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.datasets_scripts.corpus import load_corpus
from kanjo.datasets_scripts.credits import describe
from kanjo.datasets_scripts.wrime import BLOB_IDS
from kanjo.modeling.auto import register
from kanjo.modeling.errors import InputError

from .destinations import Files
from .model_card import UNNAMED, model_card
from .model_files import is_model_file, model_files

logger = logging.getLogger(__name__)


class Upload(NamedTuple):
    """`is_ours` tells the files that a push of this kind may replace or remove."""

    files: Files
    is_ours: Callable[[str], bool]

    def listing(self) -> str:
        sizes = {
            name: len(each) if isinstance(each, bytes) else each.stat().st_size for name, each in self.files.items()
        }
        return "\n".join(f"{size:>13,}  {name}" for name, size in sizes.items())


def model_upload(folder: str | Path, name: str) -> Upload:
    files = {path.name: path for path in model_files(Path(folder))}
    if not (
        {"config.json", "processor_config.json"} <= files.keys() and any(n.endswith(".safetensors") for n in files)
    ):
        raise InputError(f"{folder} holds no finished kanjo model")
    register()
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if not hasattr(config, "provenance"):
        raise InputError(f"{folder} holds a model that is not kanjo's")
    for credit in config.provenance.get("credits", ()):
        logger.info("Trained on %s", describe(credit))
    # The folder's own card is kept, since its owner may have added to it.
    card = files["README.md"].read_text(encoding="utf-8") if "README.md" in files else model_card(config)
    return Upload({**files, "README.md": card.replace(UNNAMED, name).encode()}, is_model_file)


def dataset_upload(data: Sequence[str], name: str, options: ReadOptions) -> Upload:
    """Each WRIME release gets configs of its own. All other sources are merged into one corpus."""
    from kanjo.datasets_scripts.builders import AspectsBuilder, HistoryBuilder, PostsBuilder

    from .dataset_card import dataset_card, parquet_path

    corpora = {"posts": [source for source in data if source not in BLOB_IDS]}
    corpora |= {source: [source] for source in data if source in BLOB_IDS}
    files, builders = {}, {}
    with tempfile.TemporaryDirectory() as cache:
        for base, sources in ((base, sources) for base, sources in corpora.items() if sources):
            corpus = load_corpus(sources, options)
            for suffix, kind in (("", PostsBuilder), ("-history", HistoryBuilder), ("-aspects", AspectsBuilder)):
                if (builder := kind(corpus, options.scales, cache_dir=cache)).rows:
                    builders[(base + suffix).removeprefix("posts-")] = builder
        if not builders:
            raise InputError(f"{', '.join(data)}: no row has a text")
        for config, builder in builders.items():
            for split, dataset in builder.build().items():
                dataset.to_parquet(buffer := io.BytesIO())
                files[parquet_path(config, split)] = buffer.getvalue()
    card = dataset_card(builders, name).encode()
    return Upload({"README.md": card, **files}, lambda path: bool(re.fullmatch(parquet_path(r"[\w-]+", r"\w+"), path)))
