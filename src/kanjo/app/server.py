"""Putting the pages together, and serving them."""

import logging
import mimetypes
from typing import Any
from urllib.parse import quote

from flask import Flask, Response
from waitress import create_server
from werkzeug.exceptions import HTTPException

from kanjo.annotation.store import StaleAnswerError, Store
from kanjo.modeling.errors import InputError
from kanjo.modeling.targets import DEFAULT_SCALES
from kanjo.report import charts

from .annotating import annotation_routes
from .estimator import Estimator
from .guard import guard
from .trying import trial_routes

logger = logging.getLogger(__name__)

LARGEST_REQUEST = 4 * 2**20
# Windows may list scripts as plain text, which a browser refuses to run.
mimetypes.add_type("text/javascript", ".js")


def create_app(store: Store | None, estimator: Estimator | None, token: str | None = None) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.json.sort_keys = False  # type: ignore[attr-defined]
    guard(app, token)
    if store:
        app.register_blueprint(annotation_routes(store, estimator))
    if estimator:
        app.register_blueprint(trial_routes(estimator))

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> dict[str, Any]:
        return {
            "project": store and store.identity,
            "model": estimator and estimator.describe(),
            "scales": DEFAULT_SCALES,
            "targets": {name: {"ja": charts.japanese(name), "colour": charts.colour(name)} for name in DEFAULT_SCALES},
        }

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(InputError)
    def mistaken(error: InputError) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 409 if isinstance(error, StaleAnswerError) else 400

    @app.errorhandler(OSError)
    def unavailable(error: OSError) -> tuple[dict[str, Any], int]:
        logger.error("%s", error)
        return {"error": "the database cannot be read or written: see the server's messages"}, 503

    return app


def serve(app: Flask, host: str, port: int, token: str | None) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = create_server(app, host=host, port=port, threads=8, max_request_body_size=LARGEST_REQUEST)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error} (see --host and --port)") from error
    port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    # A fragment stays in the browser, so the token reaches no log.
    fragment = f"#token={quote(token, safe='')}" if token else ""
    print(f"http://{f'[{host}]' if ':' in host else host}:{port}/{fragment}", flush=True)
    logger.info("Open that address in a browser. Ctrl+C stops the server.")
    server.run()
