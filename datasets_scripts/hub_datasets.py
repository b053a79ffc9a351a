"""Reading a dataset from the Hub, or from a folder that is laid out like one: `NAME[@REVISION][:CONFIG]`."""

import re
from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import DatasetCard, hf_hub_download

from kanjo.modeling.errors import InputError

from .credits import CREDITS, WRIME, Credit
from .tables import Row

_NAME = re.compile(r"(?P<repo>.+?)(?:@(?P<revision>[^:/]+))?(?::(?P<config>[\w-]+))?")


def _parts(name: str) -> dict[str, str]:
    match = _NAME.fullmatch(name)
    return match.groupdict() if match else {"repo": name}


def is_dataset_folder(name: str) -> bool:
    card = Path(_parts(name)["repo"], "README.md")
    return card.is_file() and bool(
        re.match(r"---\n(?:.*\n)*?configs:", card.read_text(encoding="utf-8", errors="replace"))
    )


def open_dataset(name: str) -> tuple[dict[str, Iterator[Row]], list[Credit]]:
    """Each split's rows, and the corpora that the card credits."""
    import datasets

    parts = _parts(name)
    repo, revision = parts["repo"], parts["revision"]
    try:
        # A folder is streamed, since its cached rows can outlive a change to its files.
        splits = datasets.load_dataset(repo, parts["config"], revision=revision, streaming=Path(repo).is_dir())
    except (OSError, RuntimeError, ValueError, datasets.exceptions.DatasetsError) as error:
        raise InputError(f"this is no file or folder here, and no Hub dataset that can be read ({error})") from None
    try:
        card = (
            Path(repo, "README.md")
            if Path(repo).is_dir()
            else hf_hub_download(repo, "README.md", repo_type="dataset", revision=revision)
        )
        text = DatasetCard.load(card).text
    except OSError:
        text = ""
    credits = [
        c for c in CREDITS if (c["url"] or c["name"]) in text or (c is WRIME and "wrime" in Path(repo).name.lower())
    ]
    return {str(split): (Row(n, cells) for n, cells in enumerate(rows, 1)) for split, rows in splits.items()}, credits
