"""Where a push goes: a Hub repository, or a local folder."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from kanjo.inference.loading import first_line
from kanjo.modeling.errors import InputError

Files = Mapping[str, Path | bytes]
_MARK = "kanjo"
_AGAIN = "Nothing was committed, and running the push again completes it."


def _explain(error: Exception) -> str:
    cause: BaseException | None = error
    while cause and getattr(cause, "response", None) is None:
        cause = cause.__cause__
    status = getattr(getattr(cause, "response", None), "status_code", None)
    if status == 401:
        return "the Hub does not accept the token: run `hf auth login`, or set HF_TOKEN"
    if status == 403:
        return "the Hub refused: the token needs write access to this repository"
    if status == 429:
        return f"the Hub's rate limit was reached, so wait a few minutes. {_AGAIN}"
    if status:
        return f"the Hub answered {status} ({getattr(cause, 'server_message', None) or first_line(error)}). {_AGAIN}"
    return f"the Hub could not be reached, or the connection dropped ({first_line(error)}). Run the push again."


@dataclass
class Repository:
    """`kind` is `model` or `dataset`."""

    name: str
    kind: str
    public: bool = False
    revision: str | None = None
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        try:
            validate_repo_id(self.name)
        except HFValidationError:
            raise InputError(f"{self.name!r} is neither a Hub id (user/name) nor a folder (./name)") from None

    @property
    def published_name(self) -> str:
        return self.name

    @contextmanager
    def _api(self) -> Iterator[HfApi]:
        if not (self.token or get_token()):
            raise InputError("there is no Hub token: run `hf auth login`, or set HF_TOKEN")
        try:
            yield HfApi(token=self.token)
        except InputError:
            raise
        # The client raises the errors of whichever HTTP library it is built on, some inside a RuntimeError.
        except Exception as error:
            raise InputError(f"{self.name}: {_explain(error)}") from error

    def _is_private(self, api: HfApi) -> bool | None:
        """`None` if there is no such repository yet."""
        try:
            private = bool(api.repo_info(self.name, repo_type=self.kind).private)
        except RepositoryNotFoundError:
            return None
        if not private and not self.public:
            raise InputError(f"{self.name} is public: pass --public to push there, or choose another name")
        return private

    def check(self) -> None:
        """Fail now if the push would be refused for its token or its visibility. Nothing is created."""
        with self._api() as api:
            user = api.whoami()["name"] if "/" not in self.name else None
            self.name = f"{user}/{self.name}" if user else self.name
            self._is_private(api)

    def put(self, files: Files, is_ours: Callable[[str], bool]) -> str:
        """One commit, which also removes what an earlier push left and this one does not replace."""
        with self._api() as api:
            url = api.create_repo(self.name, repo_type=self.kind, private=not self.public, exist_ok=True)
            private = self._is_private(api)
            if self.revision:
                api.create_branch(self.name, repo_type=self.kind, branch=self.revision, exist_ok=True)
            there: Any = api.repo_info(self.name, repo_type=self.kind, revision=self.revision)
            stale = [
                file.rfilename
                for file in there.siblings or ()
                if is_ours(file.rfilename) and file.rfilename not in files
            ]
            operations: list[CommitOperationAdd | CommitOperationDelete] = [
                *(CommitOperationAdd(name, content) for name, content in files.items()),
                *(CommitOperationDelete(name) for name in stale),
            ]
            message = f"Publish the {self.kind} with kanjo"
            api.create_commit(
                self.name, operations, commit_message=message, repo_type=self.kind, revision=self.revision
            )
            if private and self.public:
                api.update_repo_settings(self.name, repo_type=self.kind, private=False)
        return f"{url} ({'public' if self.public else 'private'})"


@dataclass
class Folder:
    name: str

    @property
    def published_name(self) -> str:
        """A card holds no local path."""
        return Path(self.name).resolve().name

    def check(self) -> None:
        folder, card = Path(self.name), Path(self.name, "README.md")
        is_ours = card.is_file() and f"\n- {_MARK}\n" in card.read_text(encoding="utf-8", errors="replace")
        if folder.exists() and not is_ours and (folder.is_file() or any(p.name[0] != "." for p in folder.iterdir())):
            raise InputError(f"{folder} holds files that no kanjo push put there: choose an empty folder")

    def put(self, files: Files, is_ours: Callable[[str], bool]) -> str:
        folder = Path(self.name)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            partial = folder / f"{name}.partial"
            _ = partial.write_bytes(content) if isinstance(content, bytes) else shutil.copyfile(content, partial)
            partial.replace(folder / name)
        for path in list(folder.rglob("*")):
            if is_ours(name := path.relative_to(folder).as_posix()) and name not in files:
                path.unlink()
        return str(folder)


Destination = Repository | Folder


def destination(name: str, kind: str, public: bool = False, revision: str | None = None) -> Destination:
    """A folder if it exists or is written as a path, and otherwise a Hub id."""
    is_path = Path(name).is_dir() or Path(name).is_absolute() or name.startswith(".") or name.count("/") > 1
    return Folder(name) if is_path else Repository(name, kind, public, revision)
