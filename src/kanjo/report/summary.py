"""What a report shows of many predictions, gathered in one pass without keeping the posts."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from kanjo.datasets_scripts.cells import read_text, read_time
from kanjo.datasets_scripts.columns import ReadOptions, assign_roles
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import DEFAULT_SCALES
from kanjo.modeling.text import text_key

from .scored_posts import Estimates, Mention, ScoredPost

MOST_GROUPS = 20
MOST_PERIODS = 60
EXAMPLES = 8
EXCERPT = 60


class Excerpt(NamedTuple):
    before: str
    term: str
    after: str


def excerpt(text: str, mention: Mention | None = None) -> Excerpt:
    start, term = (mention.start, mention.term) if mention else (0, "")
    if not text.startswith(term, start):
        # Saving a file can change its line breaks, and with them the offsets.
        start, term = (text.find(term), term) if term in text else (0, "")
    end, reach = start + len(term), EXCERPT if term else 3 * EXCERPT
    before = "…" * (start > reach) + text[max(0, start - reach) : start]
    return Excerpt(before, term, text[end : end + reach] + "…" * (len(text) > end + reach))


@dataclass
class Means:
    """Mean scores, by target."""

    count: int = 0
    sums: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, estimates: Estimates) -> None:
        self.count += 1
        for target, estimate in estimates.items():
            self.sums[target] += estimate.score

    def merge(self, other: "Means") -> None:
        self.count += other.count
        for target, total in other.sums.items():
            self.sums[target] += total

    def of(self, target: str) -> float:
        return self.sums[target] / self.count


@dataclass
class Term:
    """`levels` counts each target's levels. `extremes` holds the lowest and highest scoring mention for each."""

    name: str
    means: Means = field(default_factory=Means)
    levels: defaultdict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    extremes: dict[tuple[str, int], tuple[float, Excerpt]] = field(default_factory=dict)

    def add(self, mention: Mention, text: str) -> None:
        self.means.add(mention.estimates)
        shown = excerpt(text, mention)
        for target, (level, score) in mention.estimates.items():
            self.levels[target][level] += 1
            for sign in (1, -1):
                self.extremes[target, sign] = max(
                    (sign * score, shown), self.extremes.get((target, sign), (-1e9, shown))
                )


class Summary:
    """Time and groups follow the writer view, or the reader's if the model has no other."""

    def __init__(self, posts: Iterable[ScoredPost], by: Sequence[str], options: ReadOptions) -> None:
        self.rows = self.scored = self.undated = 0
        self.levels: dict[str, dict[str, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
        self.means: dict[str, Means] = defaultdict(Means)
        self.groups: dict[str, dict[str, Means]] = defaultdict(lambda: defaultdict(Means))
        self.terms: dict[str, Term] = {}
        self.differing = Counter[str]()
        self.time_column: str | None = None
        self._by, self._too_varied = by, set[str]()
        self._date_order = options.date_order
        self._hours: dict[str, Means] = defaultdict(Means)
        self._partings: list[tuple[float, int, Excerpt, dict[str, Estimates]]] = []
        timing = replace(options, columns={name: header for name, header in options.columns.items() if name == "time"})
        self._time_column_of = lru_cache(lambda headers: assign_roles(headers, timing, ["time"]).fields.get("time"))
        seen: dict[str, None] = {}
        for post in posts:
            seen.update(dict.fromkeys(post.columns))
            self._add(post)
        if absent := [name for name in (*by, *timing.columns.values()) if name not in seen]:
            raise InputError(f"there is no column {absent[0]!r}; the columns are {', '.join(seen) or 'only the text'}")
        if not self.scored:
            raise InputError("no row has a result from `kanjo predict`")

    def _add(self, post: ScoredPost) -> None:
        self.rows += 1
        self.scored += bool(post.views or post.mentions)
        for view, estimates in post.views.items():
            self.means[view].add(estimates)
            for target, estimate in estimates.items():
                self.levels[view][target][estimate.level] += 1
        for mention in post.mentions:
            if (key := text_key(mention.term)) not in self.terms:
                self.terms[key] = Term(mention.term)
            self.terms[key].add(mention, post.text)
        if post.views:
            self._group(post, next(iter(post.views.values())))
        if len(post.views) == 2:
            self._compare(post)

    def _group(self, post: ScoredPost, estimates: Estimates) -> None:
        if time_column := self._time_column_of(tuple(post.columns)):
            self.time_column = time_column
            if time := read_time(post.columns[time_column], self._date_order):
                self._hours[time[:13]].add(estimates)
            else:
                self.undated += 1
        for name, value in post.columns.items():
            is_wanted = name in self._by if self._by else name != time_column and name not in self._too_varied
            if is_wanted and not isinstance(value, dict | list):
                self.groups[name][read_text(value).strip()[:EXCERPT]].add(estimates)
                if not self._by and len(self.groups[name]) > MOST_GROUPS:
                    self._too_varied.add(name)
                    del self.groups[name]

    def _compare(self, post: ScoredPost) -> None:
        writer, reader = post.views.values()
        shared = writer.keys() & reader.keys()
        self.differing.update(target for target in shared if writer[target].level != reader[target].level)
        if apart := [target for target in writer if target in shared and writer[target].level != reader[target].level]:
            gap = sum(abs(writer[target].score - reader[target].score) for target in apart)
            if len(self._partings) < EXAMPLES or gap > self._partings[0][0]:
                views = {view: {target: each[target] for target in apart} for view, each in post.views.items()}
                keep = heapq.heappush if len(self._partings) < EXAMPLES else heapq.heapreplace
                keep(self._partings, (gap, -self.rows, excerpt(post.text), views))

    def partings(self) -> list[tuple[Excerpt, dict[str, Estimates]]]:
        return [(text, views) for _, _, text, views in sorted(self._partings, reverse=True)]

    def breakdowns(self) -> dict[str, list[tuple[str, Means]]]:
        """The largest groups of each column that was asked for, or that sorts the posts into a few."""
        return {
            name: sorted(
                heapq.nlargest(MOST_GROUPS, groups.items(), key=lambda item: item[1].count), key=lambda item: item[0]
            )
            for name, groups in self.groups.items()
            if self._by or 1 < len(groups) < self.scored
        }

    def timeline(self) -> tuple[str, dict[datetime, Means]]:
        """The shortest period that gives a readable number of points, and its means."""
        starts = {
            "hour": lambda time: time,
            "day": lambda time: time.replace(hour=0),
            "week": lambda time: time.replace(hour=0) - timedelta(days=time.weekday()),
            "month": lambda time: time.replace(day=1, hour=0),
            "year": lambda time: time.replace(month=1, day=1, hour=0),
        }
        for name, start_of in starts.items():
            periods: dict[datetime, Means] = defaultdict(Means)
            for hour, means in sorted(self._hours.items()):
                periods[start_of(datetime.fromisoformat(hour))].merge(means)  # type: ignore[no-untyped-call]
            # A point that stands for a post or two is only noise.
            if len(periods) <= min(MOST_PERIODS, max(12, self.scored // 10)) or name == "year":
                break
        return name, periods

    def top_terms(self, target: str, sign: int) -> list[Term]:
        """The terms whose mentions add up to the most levels above neutral, or with `sign` -1 below it."""
        # On a scale such as 1..7 the lowest level is the neutral one, or any frequent term would lead.
        lowest = min(min(term.levels[target]) for term in self.terms.values())
        neutral = 0 if target in DEFAULT_SCALES else max(0, lowest)
        drawn = (
            (sum(max(0, sign * (level - neutral)) * count for level, count in term.levels[target].items()), term)
            for term in self.terms.values()
        )
        top = heapq.nlargest(5, drawn, key=lambda pair: (pair[0], sign * pair[1].means.of(target)))
        return [term for total, term in top if total]
