"""Gathers the pairs of many callers into one call of a model, off the event loop."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from newsdedup.models.pairs import POSITIONS, Pair


class QueueFullError(Exception):
    """Too many pairs are waiting. The caller should come back."""


@dataclass(eq=False)
class _Request:
    pairs: Sequence[Pair]
    tokens: int
    deadline: float
    scores: asyncio.Future[list[float]]


class Batcher:
    """A batch leaves when it has `budget` tokens, or its oldest request has waited `gather` seconds."""

    def __init__(
        self, score: Callable[[list[Pair]], list[float]], *, budget: int, gather: float, capacity: int
    ) -> None:
        self._score, self._budget, self._gather, self._capacity = score, budget, gather, capacity
        self._queue: deque[_Request] = deque()
        self._arrival = asyncio.Event()

    @property
    def queued(self) -> int:
        return sum(len(request.pairs) for request in list(self._queue))

    async def score(self, pairs: Sequence[Pair]) -> list[float]:
        """Raises QueueFullError at once if there is no room. An empty queue has room for any request."""
        if not pairs:
            return []
        if self._queue and self.queued + len(pairs) > self._capacity:
            raise QueueFullError
        loop = asyncio.get_running_loop()
        tokens = sum(min(len(a) + len(b) + 3, POSITIONS) for a, b in pairs)  # At most one a character.
        request = _Request(pairs, tokens, loop.time() + self._gather, loop.create_future())
        self._queue.append(request)
        self._arrival.set()
        try:
            return await request.scores
        finally:
            if request in self._queue:  # The caller hung up.
                self._queue.remove(request)

    async def run(self) -> None:
        """Scores batch after batch until it is cancelled. A failure goes to the batch's callers."""
        while True:
            requests = await self._next_batch()
            pairs = [pair for request in requests for pair in request.pairs]
            try:
                scores = iter(await asyncio.to_thread(self._score, pairs))
            except Exception as error:
                for request in requests:
                    if not request.scores.done():
                        request.scores.set_exception(error)
                continue
            for request in requests:
                own = list(islice(scores, len(request.pairs)))
                if not request.scores.done():
                    request.scores.set_result(own)

    async def _next_batch(self) -> list[_Request]:
        while not self._is_due():
            self._arrival.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._queue[0].deadline if self._queue else None):
                    await self._arrival.wait()
        batch = [self._queue.popleft()]
        tokens = batch[0].tokens
        while self._queue and (tokens := tokens + self._queue[0].tokens) <= self._budget:
            batch.append(self._queue.popleft())
        return batch

    def _is_due(self) -> bool:
        if not self._queue:
            return False
        full = sum(request.tokens for request in self._queue) >= self._budget
        return full or asyncio.get_running_loop().time() >= self._queue[0].deadline
