"""What a table's columns mean, from their headers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import DEFAULT_SCALES, Scales


def _spellings(**names: str) -> dict[str, str]:
    return {spelling: name for name, others in names.items() for spelling in (name, *others.split())}


_FIELDS = _spellings(
    text="sentence 本文 投稿本文 テキスト",
    id="post_id 投稿id",
    writer_id="userid user_id author_id 投稿者id ユーザーid ユーザid 書き手id",
    time="datetime date_time timestamp created_at 日時 投稿日時",
    split="train_dev_test 分割",
    term="aspect aspect_term 対象語 アスペクト",
    start="from begin 開始 開始位置",
    end="to 終了 終了位置",
    aspects="",
    readers="",
    personality="answers",
    history="",
    annotator="annotator_id アノテーター アノテータ 作業者",
    annotations="",
)
# These count only in a table that has no header from the list above for the field.
_LOOSE_FIELDS = {
    "text": "post body content comment review tweet message essay "
    "投稿 投稿内容 投稿文 文 文章 コメント 口コミ レビュー ツイート 内容 感想",
    "writer_id": "writer user author 投稿者 ユーザー 書き手 筆者",
    "time": "date 日付 投稿日",
}
_TARGETS = _spellings(
    joy="喜び",
    sadness="saddness 悲しみ",
    anticipation="期待",
    surprise="驚き",
    anger="怒り",
    fear="恐れ 恐怖",
    disgust="嫌悪",
    trust="信頼",
    polarity="sentiment 極性 感情極性",
)
_RATER = re.compile(
    r"(?:(?P<writer>writer|subjective|主観|書き手)|(?:reader|客観|読み手)_?(?P<number>\d+)"
    r"|avg_readers?|readers?_avg|readers?|objective|客観_?平均|客観|読み手)(?:_|$)"
)


@dataclass(frozen=True)
class ReadOptions:
    """`columns` maps a field or label (`text`, `writer_id`, `reader_joy`) to the header that holds it."""

    scales: Scales = field(default_factory=lambda: DEFAULT_SCALES)
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    sheet: str | None = None
    date_order: str | None = None


class Rating(NamedTuple):
    """A label column. `rater` is `writer`, `reader`, a single reader's number, or "" if the header has none.

    With no `target`, the column holds an object of labels.
    """

    rater: str
    target: str | None


class Roles(NamedTuple):
    fields: dict[str, str]
    ratings: dict[str, Rating]
    unknown_targets: list[str]


def canonical(header: object) -> str:
    return re.sub(r"[\s./\-_\ufeff]+", "_", unicodedata.normalize("NFKC", str(header)).lower()).strip("_")


def target_named(name: str, scales: Scales) -> str | None:
    key = canonical(name)
    own = next((target for target in scales if canonical(target) == key), None)
    return own or (_TARGETS[key] if _TARGETS.get(key) in scales else None)


def is_known_target(name: str) -> bool:
    return canonical(name) in _TARGETS


def _split_rater(name: str) -> tuple[str, str]:
    if not (match := _RATER.match(name)):
        return "", name
    return "writer" if match["writer"] else match["number"] or "reader", name[match.end() :]


def _rating(name: str, scales: Scales) -> Rating | None:
    if target := target_named(name, scales):
        return Rating("", target)
    if name == "labels":
        return Rating("", None)
    rater, rest = _split_rater(name)
    if rater and (not rest or (target := target_named(rest, scales))):
        return Rating(rater, target)
    return None


def _headers_for(name: str, headers: Sequence[str]) -> list[str]:
    exact = [header for header in headers if _FIELDS.get(canonical(header)) == name]
    return exact or [header for header in headers if canonical(header) in _LOOSE_FIELDS.get(name, "").split()]


def header_test(name: str, options: ReadOptions) -> Callable[[Sequence[str]], bool]:
    """Tells the header row from a title above it: it names the field `name`."""
    if name in options.columns:
        return lambda cells: canonical(options.columns[name]) in map(canonical, cells)
    return lambda cells: bool(_headers_for(name, cells))


def _mapped(headers: Sequence[str], options: ReadOptions) -> dict[str, str]:
    """Header -> the name that the user's mapping gives it. With several files, not each has every header."""
    for name in options.columns:
        if canonical(name) not in _FIELDS and not _rating(canonical(name), options.scales):
            known = ", ".join(sorted(set(_FIELDS.values())))
            raise InputError(f"--columns: {name!r} is no field ({known}) and no label (such as writer_joy)")
    wanted = {canonical(header): canonical(name) for name, header in options.columns.items()}
    return {header: wanted[canonical(header)] for header in headers if canonical(header) in wanted}


def check_mapping_was_used(headers: Iterable[str], options: ReadOptions) -> None:
    known = {canonical(header): header for header in headers}
    for name, header in options.columns.items():
        if canonical(header) not in known:
            raise InputError(
                f"there is no column {header!r} to read as {name}; the columns are {', '.join(known.values())}"
            )


def assign_roles(headers: Sequence[str], options: ReadOptions, needed: Iterable[str]) -> Roles:
    """Find the `needed` fields and the labels. Two headers for one of them are refused, not guessed between."""
    mapped = _mapped(headers, options)
    free = [header for header in headers if header not in mapped]
    roles = Roles({}, {}, [])
    for name in needed:
        if name in ("start", "end") and "term" not in roles.fields:
            continue
        found = [header for header, to in mapped.items() if _FIELDS.get(to) == name] or _headers_for(name, free)
        if name != "text":
            found = [header for header in found if canonical(header) == name] or found
        if len(found) > 1:
            option = "--text-column NAME" if name == "text" else f"--columns {name}=NAME"
            raise InputError(f"the {name} could be in {' or '.join(map(repr, found))}: choose with {option}")
        if found:
            roles.fields[name] = found[0]
    overridden = {_rating(name, options.scales) for name in mapped.values()}
    for header in headers:
        name = mapped.get(header, canonical(header))
        if rating := _rating(name, options.scales):
            if header in mapped or rating not in overridden:
                roles.ratings[header] = rating
        elif name not in _FIELDS and all(parts := _split_rater(name)) and not is_known_target(parts[1]):
            roles.unknown_targets.append(header)
    return roles
