"""The model card, made from the config alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from kanjo.datasets_scripts.credits import card_license, describe
from kanjo.evaluation.tables import format_scores
from kanjo.modeling.configuration import HISTORY_FUSIONS, PERSONALITY_FUSIONS
from kanjo.modeling.pretrained import PIPELINE_TASK
from kanjo.modeling.targets import ASPECTS, VIEWS

_TEMPLATE = Path(__file__).with_name("model_card.jinja")
# A push puts the repository's id in its place.
UNNAMED = "this-model-folder"
_EXAMPLE = "新しい靴は最高だけど雨がつらい"


def _measured(results: dict[str, Any], data: str) -> Iterator[EvalResult]:
    for split, scores in results.items():
        for group in (*VIEWS, ASPECTS):
            for target, figures in scores.get(group, {}).items():
                if figures["qwk"] is not None:
                    yield EvalResult(
                        task_type="text-classification",
                        dataset_type=data,
                        dataset_name=data,
                        dataset_split=split,
                        metric_type="qwk",
                        metric_name=f"QWK, {group} {target}",
                        metric_value=figures["qwk"],
                    )


def model_card(config: Any) -> str:
    made = config.provenance
    credits = made.get("credits", [])
    # No quality figure is ever quoted from the sample.
    results = {} if made.get("demo") else made.get("results", {})
    data = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["kanjo", PIPELINE_TASK, "custom_code"],
        language="ja" if credits else None,
        license=card_license(credits),
        base_model=made.get("base_model"),
        model_name=UNNAMED,
        eval_results=list(_measured(results, " + ".join(made.get("data", ())))) or None,
    )
    needs_aspects = config.aspect_encoding in ("pair", "instruction")
    card = ModelCard.from_template(
        data,
        template_str=_TEMPLATE.read_text(encoding="utf-8"),
        name=UNNAMED,
        config=config,
        made=made,
        credits=[describe(credit) for credit in credits],
        results={split: format_scores(scores) for split, scores in results.items()},
        example=repr({"text": _EXAMPLE, "aspects": [{"term": "靴"}, {"term": "雨"}]} if needs_aspects else _EXAMPLE),
        takes_personality=config.fusion in PERSONALITY_FUSIONS,
        takes_history=config.fusion in HISTORY_FUSIONS,
    )
    return str(card)
