"""A model behind one scorer's URL or several. It needs no torch."""

import logging
import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from itertools import count
from ssl import SSLCertVerificationError
from urllib.parse import urlsplit

import msgspec

from newsdedup.errors import NewsdedupError
from newsdedup.models.pairs import Pair, ScoreCache
from newsdedup.models.wire import Answer, Question

log = logging.getLogger(__name__)

_PAIRS_A_REQUEST = 64
_REQUESTS_AT_ONCE = 8
_CONNECT_SECONDS, _ANSWER_SECONDS = 3, 120
_REST_SECONDS = 5  # How long a replica that failed is passed over, while another works.
_LONGEST_PAUSE, _REPORT_EVERY = 2, 30


class _UnavailableError(Exception):
    """A failure that may pass."""


class _Replica:
    def __init__(self, url: str, token: str | None) -> None:
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port
        except ValueError as error:
            raise NewsdedupError(f"a scorer's URL is unreadable: {error}") from None
        if parts.username or parts.password:
            raise NewsdedupError("a scorer's URL takes no user or password: set scorer_token")
        if parts.scheme not in ("http", "https") or not self._host:
            raise NewsdedupError(f"{url!r} is not a scorer's URL, such as http://127.0.0.1:8500")
        self.url, self.rests_until = url, 0.0
        self._connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._path = parts.path.rstrip("/").removesuffix("/score") + "/score"
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def ask(self, pairs: list[Pair]) -> Answer:
        # A new connection each time, so that a load balancer behind the URL spreads requests too.
        try:
            with closing(self._connect(self._host, self._port, timeout=_CONNECT_SECONDS)) as connection:
                connection.connect()
                connection.sock.settimeout(_ANSWER_SECONDS)
                connection.request("POST", self._path, msgspec.json.encode(Question(pairs)), self._headers)
                response = connection.getresponse()
                body = response.read()
        except SSLCertVerificationError as error:
            raise NewsdedupError(f"{self.url} is not trusted: {error.verify_message}") from None
        except (OSError, HTTPException) as error:
            raise _UnavailableError(f"{self.url}: {error or type(error).__name__}") from None
        if response.status != 200:
            refusal = f"{self.url} answers {response.status}: {body[:200].decode(errors='replace')}"
            if response.status >= 500 or response.status in (408, 429):
                raise _UnavailableError(refusal)
            raise NewsdedupError(f"the scorer {refusal}")
        try:
            answer = msgspec.json.decode(body, type=Answer)
        except msgspec.DecodeError as error:
            raise NewsdedupError(f"{self.url} does not answer like a scorer: {error}") from None
        if len(answer.scores) != len(pairs):
            raise NewsdedupError(f"{self.url} gave {len(answer.scores)} scores for {len(pairs)} pairs")
        return answer


class RemoteModel:
    """`score` blocks while no scorer answers, and never guesses. A refusal, as of the token, is an error."""

    def __init__(self, urls: str, token: str | None = None, patience: float | None = None) -> None:
        self._replicas = [_Replica(url.strip(), token) for url in urls.split(",") if url.strip()]
        self._patience = patience
        self._turns = count(random.randrange(len(self._replicas)))
        self._cache = ScoreCache(self._score)
        self.name = self._replicas[0].url
        """The name that the scorer gives its model, once it has answered."""
        self.waiting = False
        """A call is held up because no scorer answers."""

    def greet(self) -> None:
        """Finds a wrong address or token at the start.

        With limited patience, a scorer must also answer in that time. Otherwise it is waited for later,
        where the wait can be reported.
        """
        silent = 0
        for replica in self._replicas:
            try:
                self.name = replica.ask([]).model
            except _UnavailableError as error:
                log.warning("a scorer does not answer yet: %s", error)
                silent += 1
        if self._patience and silent == len(self._replicas):
            self._score([("", "")])

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        return self._cache.score(pairs)

    def _score(self, pairs: list[Pair]) -> list[float]:
        parts = [pairs[i : i + _PAIRS_A_REQUEST] for i in range(0, len(pairs), _PAIRS_A_REQUEST)]
        scores: dict[int, list[float]] = {}
        answered, reported, pause = time.monotonic(), -float("inf"), 0.05
        try:
            with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
                while wanted := [i for i in range(len(parts)) if i not in scores][: _REQUESTS_AT_ONCE * 4]:
                    cause = None
                    for i, attempt in [(i, pool.submit(self._ask_any, parts[i])) for i in wanted]:
                        try:
                            scores[i] = attempt.result()
                        except _UnavailableError as error:
                            cause = error
                    now = time.monotonic()
                    if any(i in scores for i in wanted):
                        if self.waiting:
                            log.warning("a scorer answers again, after %.0f s", now - answered)
                        self.waiting, answered, pause = False, now, 0.05
                        continue
                    self.waiting = True
                    if self._patience and now - answered > self._patience:
                        raise NewsdedupError(f"no scorer has answered for {now - answered:.0f} s: {cause}")
                    if now - reported > _REPORT_EVERY:
                        log.warning("waiting for a scorer: %s", cause)
                        reported = now
                    time.sleep(pause * random.uniform(0.5, 1))
                    pause = min(2 * pause, _LONGEST_PAUSE)
        finally:
            self.waiting = False
        return [score for i in range(len(parts)) for score in scores[i]]

    def _ask_any(self, pairs: list[Pair]) -> list[float]:
        """Tries each replica once, beginning with the one whose turn it is."""
        turn, now = next(self._turns) % len(self._replicas), time.monotonic()
        in_turn = self._replicas[turn:] + self._replicas[:turn]
        causes = []
        for replica in sorted(in_turn, key=lambda replica: replica.rests_until > now):
            try:
                answer = replica.ask(pairs)
            except _UnavailableError as error:
                replica.rests_until = time.monotonic() + _REST_SECONDS
                causes.append(str(error))
                continue
            if answer.model != self.name:
                self._cache.clear()
                self.name = answer.model
            return answer.scores
        raise _UnavailableError("; ".join(causes))
