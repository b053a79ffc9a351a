"""A writer's labelled posts, summarised for any later post without reading them again."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, located
from .targets import Head, check_level
from .text import check_limits, clean_text, text_key
from .times import parse_time

Post = Mapping[str, Any]


def chronological(posts: Sequence[Post]) -> list[tuple[datetime | None, int]]:
    """Each post's time and row, earliest first. A post with no time stays behind the row above it."""
    times = [parse_time(post.get("time")) for post in posts]
    latest = next((time for time in times if time), None)
    order = []
    for row, time in enumerate(times):
        latest = time or latest
        order.append((latest, row))
    return sorted(order) if latest else order


def _standard_score(post: Post, head: Head, level: int) -> float | None:
    """PEB's term for one post: (the writer's label - the mean label) / the labels' standard deviation."""
    readers = post.get("readers") or [post.get("reader") or {}]
    if not isinstance(readers, list | tuple) or not all(isinstance(labels, Mapping) for labels in readers):
        raise InputError('`reader` holds labels such as {"joy": 2}, and `readers` a list of those')
    given = [labels[head.target] for labels in readers if labels.get(head.target) is not None]
    if not given:
        return None
    levels = [level, *(check_level(value, (head.low, head.high)) for value in given)]
    mean = sum(levels) / len(levels)
    deviation = (sum((value - mean) ** 2 for value in levels) / len(levels)) ** 0.5
    return (level - mean) / deviation if deviation else 0.0


class EarlierPosts(NamedTuple):
    """The first `end` posts of a history, less those at `copies`."""

    history: "WriterHistory"
    end: int
    copies: list[int]

    @property
    def has_labels(self) -> bool:
        return bool(self.history.observed.before(self).any())

    def emotional_bias(self) -> NDArray[np.float64]:
        """Personal Emotional Bias: NaN for a target that no reader had rated."""
        total, count = self.history.standard_scores.before(self).T
        bias: NDArray[np.float64] = np.where(count > 0, total / np.maximum(count, 1), np.nan)
        return bias


class RunningTotals:
    def __init__(self, rows: NDArray[np.float64]) -> None:
        self.rows = rows
        self._totals = np.concatenate([np.zeros((1, *rows.shape[1:])), rows.cumsum(0)])

    def before(self, earlier: EarlierPosts) -> NDArray[np.float64]:
        totals: NDArray[np.float64] = self._totals[earlier.end] - self.rows[earlier.copies].sum(0)
        return totals


class WriterHistory:
    """One writer's posts in time order, as running totals for each of `heads`.

    `observed` counts the writer's levels, and `expected` sums a model's probabilities for the same
    posts once it has rated them. `rated` keeps those by text, and can be shared between histories.
    """

    def __init__(
        self, posts: Sequence[Post], heads: Sequence[Head], rated: dict[str, NDArray[Any]] | None = None
    ) -> None:
        if not isinstance(posts, list | tuple) or not all(isinstance(post, Mapping) for post in posts):
            raise InputError('`history` is a list of posts such as {"text": ..., "writer": {"joy": 2}}')
        order = chronological(posts)
        self._times = [time for time, _ in order if time]
        self._copies: dict[str, list[int]] = defaultdict(list)
        self.texts: list[str] = []
        levels = np.zeros((len(posts), len(heads), max(head.size for head in heads)))
        scores = np.zeros((len(posts), len(heads), 2))
        for place, (_, row) in enumerate(order):
            text = str(posts[row].get("text") or "")
            with located(posts[row].get("origin") or f"history post {row + 1}"):
                check_limits(text)
                _tally(posts[row], heads, levels[place], scores[place])
            self._copies[text_key(text)].append(place)
            self.texts.append(clean_text(text).text if levels[place].any() else "")
        self.observed, self.standard_scores = RunningTotals(levels), RunningTotals(scores)
        self.expected: RunningTotals | None = None
        self.rated = {} if rated is None else rated

    def expect(self, newly_rated: Mapping[str, NDArray[Any]]) -> None:
        self.rated.update({text: newly_rated[text] for text in self.texts if text in newly_rated})
        _, heads, levels = self.observed.rows.shape
        probabilities = np.stack([self.rated[text][:heads, :levels] for text in self.texts])
        self.expected = RunningTotals(probabilities * self.observed.rows.sum(-1, keepdims=True))

    def earlier_than(self, post: Post) -> EarlierPosts:
        """By time and then by row, and never `post` itself or a copy of it."""
        copies = self._copies.get(text_key(post["text"]), []) if self.texts else []
        if self._times and (time := parse_time(post.get("time"))):
            # Among posts of the same minute, only the post's own row tells which came first.
            first, last = bisect_left(self._times, time), bisect_right(self._times, time)
            end = next((place for place in copies if first <= place < last), first)
        else:
            end = copies[0] if copies else len(self.texts)
        return EarlierPosts(self, end, [place for place in copies if place < end])


class InlineHistories:
    """The histories that come inside records. A list that several records share is read once."""

    def __init__(self, heads: Sequence[Head]) -> None:
        self._heads = heads
        self._read: dict[int, WriterHistory] = {}
        self._rated: dict[str, NDArray[Any]] = {}

    def __getitem__(self, posts: Any) -> WriterHistory:
        if isinstance(posts, WriterHistory):
            return posts
        if id(posts) not in self._read:
            self._read[id(posts)] = WriterHistory([] if posts is None else posts, self._heads, self._rated)
        return self._read[id(posts)]


def _tally(post: Post, heads: Sequence[Head], levels: NDArray[np.float64], scores: NDArray[np.float64]) -> None:
    labels = post.get("writer") or {}
    if not isinstance(labels, Mapping):
        raise InputError('`writer` holds labels such as {"joy": 2}')
    for index, head in enumerate(heads):
        if labels.get(head.target) is not None:
            with located(head.target):
                level = check_level(labels[head.target], (head.low, head.high))
                levels[index, level - head.low] = 1
                if (score := _standard_score(post, head, level)) is not None:
                    scores[index] = score, 1
