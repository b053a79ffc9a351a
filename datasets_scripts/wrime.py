"""The upstream WRIME files: downloaded once, at a pinned commit, and verified at every use."""

import hashlib
import logging
import os
import tempfile
from pathlib import Path

import requests
from huggingface_hub import cached_assets_path

from kanjo.modeling.errors import InputError

logger = logging.getLogger(__name__)

BASE_URL = "https://raw.githubusercontent.com/ids-cv/wrime/1ae1122d19545ef5a26a0e1a5bc490faeb96b0ea"
BLOB_IDS = {
    "wrime-ver1": "86a4ae85259b6b218c6cc1878468c85c38655c86",
    "wrime-ver2": "d2e6080cea7e6a8c76148716c12521a276671a77",
}


def git_blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def fetch_wrime(name: str) -> Path:
    path = cached_assets_path("kanjo", "wrime") / f"{name}.tsv"
    if path.exists() and git_blob_id(path.read_bytes()) == BLOB_IDS[name]:
        return path
    url = f"{BASE_URL}/{name}.tsv"
    logger.info("Downloading %s", url)
    try:
        response = requests.get(url, timeout=60)
        response.raise_for_status()
    except requests.RequestException as error:
        raise InputError(
            f"could not download {url} ({type(error).__name__}). Try again, or fetch it yourself and pass its path"
        ) from None
    if git_blob_id(response.content) != BLOB_IDS[name]:
        raise InputError(f"{url} is not the pinned file (its checksum differs), so it was not kept")
    # Several training processes may download at once: each puts a whole file in place.
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as download:
        download.write(response.content)
    os.replace(download.name, path)
    return path
