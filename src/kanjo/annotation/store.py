"""The annotation database. Answers are only ever added, so no save destroys an earlier one."""

import json
import sqlite3
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from kanjo.datasets_scripts.records import Record
from kanjo.modeling.errors import InputError

from .answers import Answer, blank_answer, check_answer, is_answered

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"kanj")
_SCHEMA = (
    "CREATE TABLE project (identity TEXT NOT NULL)",
    # `position` is NULL for a post that has left the file.
    "CREATE TABLE posts (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, position INTEGER, record TEXT NOT NULL)",
    """CREATE TABLE answers (
        annotator TEXT NOT NULL, post INTEGER NOT NULL REFERENCES posts, revision INTEGER NOT NULL,
        answered INTEGER NOT NULL, answer TEXT NOT NULL, saved_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
        PRIMARY KEY (annotator, post, revision))""",
    """CREATE TABLE suggestions (
        annotator TEXT NOT NULL, post INTEGER NOT NULL REFERENCES posts, aspects TEXT NOT NULL,
        PRIMARY KEY (annotator, post))""",
    # SQLite takes the other columns from the row that holds the maximum.
    """CREATE VIEW latest AS
        SELECT annotator, post, MAX(revision) AS revision, answered, answer FROM answers GROUP BY annotator, post""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Saved(NamedTuple):
    revision: int
    answer: Answer


class AnnotatedPost(NamedTuple):
    """`annotations` holds the aspects of each annotator who answered. An empty list says that there are none."""

    record: Record
    annotations: dict[str, list[Record]]


class StaleAnswerError(InputError):
    """The answer was changed elsewhere since this page read it."""


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        if not create and not path.is_file():
            raise InputError(f"{path}: no such annotation database")
        with self._transaction(writes=create) as database:
            if create and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)
                database.execute("INSERT INTO project VALUES (?)", [uuid.uuid4().hex])
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError(f"{path} is not an annotation database of kanjo's")
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise InputError(f"{path} has format version {version}, and this kanjo reads up to {FORMAT_VERSION}")
            self.identity: str = database.execute("SELECT identity FROM project").fetchone()[0]

    @contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        """With the default journal, a commit is on disk and the database is one file that can be copied."""
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database, database:
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield database
        except sqlite3.DatabaseError as error:
            raise OSError(f"{self.path}: {error}") from error

    def set_posts(self, records: Iterable[Record]) -> int:
        """Labels follow a post's writer and text, wherever its row moves. Returns how many labelled posts have left."""
        copies, rows = Counter[tuple[Any, str]](), []
        for position, record in enumerate(records):
            post = record.get("writer_id"), record["text"]
            copies[post] += 1
            rows.append((json.dumps([*post, copies[post]]), position, json.dumps(record, default=str)))
        with self._transaction(writes=True) as database:
            database.execute("UPDATE posts SET position = NULL")
            database.executemany(
                "INSERT INTO posts (key, position, record) VALUES (?, ?, ?) "
                "ON CONFLICT (key) DO UPDATE SET position = excluded.position, record = excluded.record",
                rows,
            )
            query = "SELECT COUNT(DISTINCT id) FROM latest JOIN posts ON id = post WHERE answered AND position IS NULL"
            return int(database.execute(query).fetchone()[0])

    def post_ids(self) -> list[int]:
        with self._transaction() as database:
            return [row[0] for row in database.execute("SELECT id FROM posts WHERE position >= 0 ORDER BY position")]

    def answered(self, annotator: str) -> list[int]:
        with self._transaction() as database:
            query = "SELECT post FROM latest WHERE annotator = ? AND answered"
            return [row[0] for row in database.execute(query, [annotator])]

    def text(self, post: int) -> str:
        with self._transaction() as database:
            if not (row := database.execute("SELECT record FROM posts WHERE id = ?", [post]).fetchone()):
                raise InputError(f"there is no post {post}")
        return str(json.loads(row[0])["text"])

    def suggestions(self, annotator: str, post: int) -> list[Record] | None:
        with self._transaction() as database:
            query = "SELECT aspects FROM suggestions WHERE annotator = ? AND post = ?"
            row = database.execute(query, [annotator, post]).fetchone()
        return json.loads(row[0]) if row else None

    def note_suggestions(self, annotator: str, post: int, aspects: list[Record]) -> None:
        """The first ones stand, so that a later model cannot change what was accepted."""
        with self._transaction(writes=True) as database:
            database.execute(
                "INSERT OR IGNORE INTO suggestions VALUES (?, ?, ?)", [annotator, post, json.dumps(aspects)]
            )

    @staticmethod
    def _latest(database: sqlite3.Connection, annotator: str, post: int) -> Saved:
        query = "SELECT revision, answer FROM latest WHERE annotator = ? AND post = ?"
        row = database.execute(query, [annotator, post]).fetchone()
        return Saved(row[0], json.loads(row[1])) if row else Saved(0, blank_answer())

    def answer(self, annotator: str, post: int) -> Saved:
        with self._transaction() as database:
            return self._latest(database, annotator, post)

    def save(self, annotator: str, post: int, given: Any, read_revision: Any) -> Saved:
        """Sending the same answer again, as a page does when it got no reply, changes nothing."""
        answer = check_answer(given, self.text(post), self.suggestions(annotator, post) or [])
        with self._transaction(writes=True) as database:
            latest = self._latest(database, annotator, post)
            if latest.answer == answer:
                return latest
            if latest.revision != read_revision:
                raise StaleAnswerError("this answer was changed in another window")
            database.execute(
                "INSERT INTO answers (annotator, post, revision, answered, answer) VALUES (?, ?, ?, ?, ?)",
                [annotator, post, latest.revision + 1, is_answered(answer), json.dumps(answer)],
            )
        return Saved(latest.revision + 1, answer)

    def annotated_posts(self) -> list[AnnotatedPost]:
        """In the file's order, and then those that have left it."""
        with self._transaction() as database:
            rows = database.execute(
                "SELECT id, record, annotator, answer FROM latest JOIN posts ON id = post WHERE answered "
                "ORDER BY position NULLS LAST, id, annotator"
            ).fetchall()
        posts: dict[int, AnnotatedPost] = {}
        for post, record, annotator, answer in rows:
            posts.setdefault(post, AnnotatedPost(json.loads(record), {})).annotations[annotator] = [
                {key: value for key, value in aspect.items() if key != "suggestion"}
                for aspect in json.loads(answer)["aspects"]
            ]
        return list(posts.values())
