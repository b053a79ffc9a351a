"""What the annotation page asks of the server."""

import unicodedata
from typing import Any

from flask import Blueprint, Response, request

from kanjo.annotation.answers import is_answered
from kanjo.annotation.consensus import export_records
from kanjo.annotation.store import Store
from kanjo.modeling.errors import InputError

from .characters import describe_buttons
from .estimator import Estimator

LONGEST_NAME = 60
_POST = f"/posts/<int(max={2**62}):post>"


def _annotator() -> str:
    name = unicodedata.normalize("NFKC", request.args.get("annotator", "")).strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"an annotator's name has 1 to {LONGEST_NAME} printable characters")
    return name


def annotation_routes(store: Store, estimator: Estimator | None) -> Blueprint:
    routes = Blueprint("annotating", __name__, url_prefix="/api")

    @routes.get("/progress")
    def progress() -> dict[str, Any]:
        annotator, posts = _annotator(), store.post_ids()
        return {"annotator": annotator, "posts": posts, "answered": list({*store.answered(annotator)} & {*posts})}

    @routes.get(_POST)
    def read(post: int) -> dict[str, Any]:
        """Only the text and this annotator's own work: other labels would sway them."""
        annotator, text = _annotator(), store.text(post)
        saved, suggestions = store.answer(annotator, post), store.suggestions(annotator, post)
        if suggestions is None and estimator and estimator.finds_aspects and not is_answered(saved.answer):
            store.note_suggestions(annotator, post, estimator.suggest(text))
            suggestions = store.suggestions(annotator, post)
        return {"buttons": describe_buttons(text), "suggestions": suggestions or [], **saved._asdict()}

    @routes.put(_POST)
    def save(post: int) -> dict[str, Any]:
        revision = request.args.get("revision", type=int)
        return store.save(_annotator(), post, request.get_json(), revision)._asdict()

    @routes.get("/export")
    def export() -> Response:
        return Response(export_records(store.annotated_posts()), mimetype="application/x-ndjson")

    return routes
