"""Decides when kept articles can be forgotten.

Two articles are compared if their times are within the window of each other, whichever came first.
Forgetting only frees memory, so it errs on the late side, and always takes the first kept first.
"""

from array import array
from collections.abc import Sequence

import numpy as np

from newsdedup.protocols import Times

RECENT = 50_000
"""Left to itself, the engine forgets an article once none of this many later ones was within reach."""
_SWEEP_EVERY = 10_000


class Timeline:
    def __init__(self, window: float | None, forgets: bool) -> None:
        self._window = window or np.inf
        self._forgets = forgets and window is not None
        self._times = array("d")
        self._forgotten: set[float] = set()  # as counts of windows since the epoch
        self._latest_forgotten, self._earliest_forgotten = -np.inf, np.inf
        self.late = 0

    def __len__(self) -> int:
        return len(self._times)

    def restore(self, times: Times) -> None:
        self._times.frombytes(times.tobytes())

    def advance(self, times: Times, kept: Sequence[int]) -> int:
        """Notes a batch, of which those at `kept` stay. Returns how many articles to forget."""
        if self._forgotten:
            self.late += sum(time // self._window in self._forgotten for time in times.tolist())
        self.restore(times[kept])
        if not self._forgets or len(self) < RECENT + _SWEEP_EVERY:
            return 0
        return 0

    def expire(self, now: float, latest: float) -> int:
        """Returns how many of the first kept are out of reach of every time from `now` to `latest`."""
        count = 0
        for time in self._times:
            if not (time < now - self._window or time > latest + self._window):
                break
            count += 1
        del self._times[:count]
        return count
