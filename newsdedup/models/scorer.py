"""The scorer: a stateless HTTP service that shares one model, and its GPU, among many deciders."""

import asyncio
import hmac
import logging
import time
from collections.abc import AsyncIterator
from urllib.parse import urlsplit

import msgspec
from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)

from newsdedup.errors import NewsdedupError
from newsdedup.models import is_url, open_model
from newsdedup.models.batcher import Batcher, QueueFullError
from newsdedup.models.pairs import Pair
from newsdedup.models.wire import MAX_BYTES, MAX_PAIRS, Answer, Question
from newsdedup.protocols import Model
from newsdedup.settings.models import ModelSettings, ScorerSettings

log = logging.getLogger(__name__)

METRICS = {
    "newsdedup_scorer_requests_total": "Requests to score, by HTTP status",
    "newsdedup_scorer_request_seconds": "From a request's arrival to its scores",
    "newsdedup_scorer_pairs_total": "Pairs scored",
    "newsdedup_scorer_queue_pairs": "Pairs waiting for a batch",
    "newsdedup_scorer_batch_pairs": "Pairs in a batch",
    "newsdedup_scorer_batch_seconds": "The model's time for a batch",
    "newsdedup_scorer_model_info": "The model, its device and the SHA-256 of its weights",
}
_STUCK_SECONDS = 900
_PASSES_A_BATCH = 4  # Enough to sort by length, and to keep a GPU fed while the tokenizer works.


class Scorer:
    def __init__(self, model: Model, settings: ScorerSettings, token: str | None = None) -> None:
        self._model, self._token = model, token
        self._batcher = Batcher(
            self._score_batch,
            budget=_PASSES_A_BATCH * getattr(model, "batch_tokens", 1024),
            gather=settings.scorer_gather_ms / 1000,
            capacity=settings.scorer_queue,
        )
        self._failure: str | None = None
        self._busy_since: float | None = None
        self._metrics = _Metrics()
        self._metrics.queue.set_function(lambda: self._batcher.queued)
        self._metrics.model.labels(
            model.name, getattr(model, "device", ""), getattr(model, "sha256", "")
        ).set(1)

    def application(self) -> web.Application:
        application = web.Application(client_max_size=MAX_BYTES)
        application.router.add_post("/score", self._score)
        application.router.add_get("/healthz", self._health)
        application.router.add_get("/readyz", self._health)
        application.router.add_get("/metrics", self._export)
        application.cleanup_ctx.append(self._batching)
        return application

    async def _batching(self, _: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(self._batcher.run())
        yield
        task.cancel()

    async def _score(self, request: web.Request) -> web.Response:
        began = time.monotonic()
        try:
            scores = await self._scores(await self._read(request))
        except web.HTTPException as refusal:
            self._metrics.requests.labels(refusal.status).inc()
            raise
        self._metrics.requests.labels(200).inc()
        self._metrics.request_seconds.observe(time.monotonic() - began)
        body = msgspec.json.encode(Answer(self._model.name, scores))
        return web.Response(body=body, content_type="application/json")

    async def _read(self, request: web.Request) -> list[Pair]:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if self._token and not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
            raise web.HTTPUnauthorized(
                text="the token is missing or wrong: set scorer_token", headers={"WWW-Authenticate": "Bearer"}
            )
        try:
            pairs = msgspec.json.decode(await request.read(), type=Question).pairs
        except (ValueError, RecursionError) as error:
            raise web.HTTPBadRequest(text=f'expected {{"pairs": [["text", "text"], ...]}}: {error}') from None
        if len(pairs) > MAX_PAIRS:
            raise web.HTTPRequestEntityTooLarge(
                MAX_PAIRS, len(pairs), text=f"a request holds at most {MAX_PAIRS} pairs, not {len(pairs)}"
            )
        return pairs

    async def _scores(self, pairs: list[Pair]) -> list[float]:
        try:
            return await self._batcher.score(pairs)
        except QueueFullError:
            raise web.HTTPTooManyRequests(text="the queue is full", headers={"Retry-After": "1"}) from None
        except Exception as error:
            raise web.HTTPInternalServerError(text=f"the model failed: {error}") from None

    def _score_batch(self, pairs: list[Pair]) -> list[float]:
        self._busy_since = time.monotonic()
        try:
            with self._metrics.batch_seconds.time():
                scores = self._model.score(pairs)
        except Exception as error:
            log.exception("the model failed on a batch of %d pairs", len(pairs))
            self._failure = f"the last batch failed: {error}"
            raise
        finally:
            self._busy_since = None
        self._failure = None
        self._metrics.pairs.inc(len(pairs))
        self._metrics.batch_pairs.observe(len(pairs))
        return scores

    async def _health(self, _: web.Request) -> web.Response:
        """A GPU that has failed or hung recovers only in a new process, so ask for one."""
        busy_since, problem = self._busy_since, self._failure
        if busy_since is not None and time.monotonic() - busy_since > _STUCK_SECONDS:
            problem = f"a batch has run for over {_STUCK_SECONDS} s"
        return web.Response(status=503 if problem else 200, text=problem or "ok")

    async def _export(self, _: web.Request) -> web.Response:
        body = generate_latest(self._metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


class _Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()

        def about(name: str) -> tuple[str, str]:
            return f"newsdedup_scorer_{name}", METRICS[f"newsdedup_scorer_{name}"]

        seconds, sizes = [0.005 * 2**i for i in range(15)], [2**i for i in range(13)]
        self.requests = Counter(*about("requests_total"), ["status"], registry=registry)
        self.requests.labels(200)
        self.request_seconds = Histogram(*about("request_seconds"), buckets=seconds, registry=registry)
        self.pairs = Counter(*about("pairs_total"), registry=registry)
        self.queue = Gauge(*about("queue_pairs"), registry=registry)
        self.batch_pairs = Histogram(*about("batch_pairs"), buckets=sizes, registry=registry)
        self.batch_seconds = Histogram(*about("batch_seconds"), buckets=seconds, registry=registry)
        self.model = Gauge(*about("model_info"), ["model", "device", "sha256"], registry=registry)


def serve(models: ModelSettings, settings: ScorerSettings) -> None:
    """Listens once the model has passed its check. On SIGTERM, answers what it has taken, and returns."""
    if is_url(models.model or ""):
        raise NewsdedupError("a scorer runs a model itself: give --model a name or a folder, not a URL")
    scorer = Scorer(open_model(models), settings, models.scorer_token)
    address = urlsplit(f"//{settings.scorer_http}")
    if not models.scorer_token and address.hostname not in ("127.0.0.1", "localhost", "::1"):
        log.warning("anyone who can reach %s can use this scorer: set scorer_token", settings.scorer_http)
    web.run_app(
        scorer.application(),
        host=address.hostname,
        port=address.port,
        access_log=None,
        handler_cancellation=True,
        print=lambda _: log.info("listening on http://%s", settings.scorer_http),
    )
