"""Scorers for tests: on a thread around any model, or as a real process."""

import asyncio
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from aiohttp import web

from newsdedup.models.scorer import Scorer
from newsdedup.settings.models import ScorerSettings
from tests.service.worker import wait_for


def fetch(url, path, body=None, **headers):
    """The status and the text; (None, "") if nothing listens."""
    connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    except ConnectionRefusedError:
        return None, ""
    finally:
        connection.close()


@contextmanager
def scorer_thread(model, port=0, token=None, **settings):
    loop = asyncio.new_event_loop()
    runner = web.AppRunner(Scorer(model, ScorerSettings(**settings), token).application())
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", port).start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextmanager
def scorer_process(model, port, *flags):
    """Yields the process once it is ready."""
    arguments = ["scorer", "--model", str(model), "--scorer-http", f"127.0.0.1:{port}", *flags]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen([sys.executable, "-m", "newsdedup", *arguments], env=environment) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            wait_for(lambda: process.poll() is not None or fetch(url, "/readyz")[0], "a scorer", 900)
            assert process.poll() is None
            yield process
        finally:
            process.kill()
