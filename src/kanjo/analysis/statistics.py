"""The aspect paper's section 4, as far as a corpus has the labels for it."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from kanjo.datasets_scripts.corpus import count_levels, labelled_targets, labels_in
from kanjo.datasets_scripts.records import Record
from kanjo.evaluation.bootstrap import defined
from kanjo.evaluation.kappa import correlation, quadratic_weighted_kappa
from kanjo.evaluation.scores import has_mixed_polarity
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import ASPECTS, VIEWS, Scales, list_heads


def _correlation_with_aspects(records: Sequence[Record], view: str, target: str) -> dict[str, Any] | None:
    """Table 6: the mean of a post's aspect labels against the post's own label."""
    pairs = [
        (fmean(levels), record[view][target])
        for record in records
        if target in record.get(view, ())
        and (levels := [labels[target] for labels in labels_in(record, ASPECTS) if target in labels])
    ]
    return {"r": defined(correlation(*zip(*pairs, strict=True))), "posts": len(pairs)} if pairs else None


def _writer_against_reader(records: Sequence[Record], target: str) -> dict[str, Any] | None:
    pairs = [[r[view][target] for view in VIEWS] for r in records if all(target in r.get(view, ()) for view in VIEWS)]
    return {"qwk": defined(quadratic_weighted_kappa(*zip(*pairs, strict=True))), "posts": len(pairs)} if pairs else None


def _by_mixture(records: Sequence[Record]) -> dict[str, list[Record]]:
    """Section 4.3. A post whose aspects are all neutral is in neither group."""
    groups: dict[str, list[Record]] = {"single": [], "mixed": []}
    for record in records:
        if any(labels.get("polarity") for labels in labels_in(record, ASPECTS)):
            groups["mixed" if has_mixed_polarity(record) else "single"].append(record)
    return groups


def _present(figures: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in figures.items() if value}


def analyze_corpus(records: Sequence[Record], scales: Scales) -> dict[str, Any]:
    """A section that the labels cannot give is empty."""
    if not (targets := labelled_targets(records, scales)):
        raise InputError(f"no row has a label for {', '.join(scales)} (see --targets and --columns)")
    distributions: dict[str, Any] = {group: {} for group in targets}
    for head, counts in count_levels(records, list_heads(scales, targets, targets)).items():
        distributions[head.group][head.target] = {str(head.low + n): int(count) for n, count in enumerate(counts)}
    correlations = {
        view: _present({target: _correlation_with_aspects(records, view, target) for target in targets.get(view, ())})
        for view in VIEWS
    }
    return {
        "posts": len(records),
        "writers": len({record["writer_id"] for record in records if "writer_id" in record}),
        "aspects": sum(len(record.get(ASPECTS, ())) for record in records),
        "distributions": distributions,
        "aspect_correlations": _present(correlations),
        "writer_reader": _present({target: _writer_against_reader(records, target) for target in scales}),
        "writer_reader_by_mixture": _present(
            {name: _writer_against_reader(posts, "polarity") for name, posts in _by_mixture(records).items()}
        ),
    }
