"""What the page that tries a model asks of the server."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, request

from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import VIEWS, Result
from kanjo.modeling.text import text_key
from kanjo.report import charts

from .estimator import Estimator

LONGEST_HISTORY = 100


def _petals(estimates: Mapping[str, Result]) -> list[dict[str, Any]]:
    chances = {name: dict(enumerate(each["probabilities"])) for name, each in estimates.items()}
    return charts.petals(chances, 1, by_area=True)


def trial_routes(estimator: Estimator) -> Blueprint:
    routes = Blueprint("trying", __name__, url_prefix="/api")

    @routes.post("/estimate")
    def estimate() -> dict[str, Any]:
        asked = request.get_json()
        if not isinstance(asked, dict) or not isinstance(text := asked.get("text"), str):
            raise InputError("a post needs a `text`")
        history = asked.get("history") or []
        if not isinstance(history, list) or len(history) > LONGEST_HISTORY:
            raise InputError(f"`history` is a list of up to {LONGEST_HISTORY} posts")
        post = {"text": text, **({"aspects": asked.get("terms") or []} if estimator.describe()["takes_terms"] else {})}
        # With its own copy among them, only the posts above that copy would count.
        others = [
            each for each in history if not isinstance(each, dict) or text_key(str(each.get("text"))) != text_key(text)
        ]
        plain, *adapted = estimator([post, {**post, "history": others}] if others else [post])
        result = adapted[0] if adapted and adapted[0]["personalized"] else plain
        unadapted = None if result is plain else plain["writer"]
        return {
            "result": result,
            "petals": {view: _petals(result[view]) for view in VIEWS if view in result},
            "unadapted": unadapted and {"estimates": unadapted, "petals": _petals(unadapted)},
            "radius": charts.WHEEL_RADIUS,
        }

    return routes
