"""/live, /ready and /metrics."""

from collections.abc import Callable

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from newsdedup.errors import NewsdedupError
from streams import metrics
from streams.stage import Stage


class Health:
    def __init__(self, measures: metrics.Metrics, stall_timeout: float) -> None:
        self._metrics, self._stall_timeout = measures, stall_timeout
        self.stages: list[Stage] = []
        """None while it is starting, which may take as long as a model's download."""
        self.is_waiting_for_model: Callable[[], bool] = lambda: False

    @property
    def ready(self) -> bool:
        return bool(self.stages) and all(stage.ready for stage in self.stages)

    async def listen(self, address: str) -> None:
        app = web.Application()
        app.add_routes(
            [web.get("/live", self._live), web.get("/ready", self._ready), web.get("/metrics", self._scrape)]
        )
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        host, _, port = address.rpartition(":")
        try:
            await web.TCPSite(runner, host.strip("[]"), int(port)).start()
        except OSError as error:
            raise NewsdedupError(f"cannot listen on {address}: {error.strerror}") from None

    async def _live(self, _: web.Request) -> web.Response:
        for stage in self.stages:
            if stage.stalled > self._stall_timeout:
                return web.Response(
                    status=503, text=f"{stage.name} has stood still for {stage.stalled:.0f} s\n"
                )
        return web.Response(text="live\n")

    async def _ready(self, _: web.Request) -> web.Response:
        return web.Response(text="ready\n") if self.ready else web.Response(status=503, text="not ready\n")

    async def _scrape(self, _: web.Request) -> web.Response:
        self._metrics.set(metrics.READY, self.ready)
        self._metrics.set(metrics.MODEL_WAITING, self.is_waiting_for_model())
        body = generate_latest(self._metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})
