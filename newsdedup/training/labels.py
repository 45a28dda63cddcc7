"""Labels: what should have happened to an article."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

DROP = ("copy", "rewrite", "drop")
KEEP = ("update", "different", "keep")


class Label(NamedTuple):
    id: str
    label: str
    """One of DROP or KEEP, or `either`, which is neither scored nor trained on."""
    of: str = ""
    """The earlier article that it repeats, follows up or was read beside."""
    pair_only: bool = False
    """It was read beside that one article alone, so another may yet make it a duplicate."""


class Score(NamedTuple):
    caught: int = 0
    wrongly_dropped: int = 0
    leaked: int = 0

    @property
    def precision(self) -> float:
        return self.caught / max(1, self.caught + self.wrongly_dropped)

    @property
    def recall(self) -> float:
        return self.caught / max(1, self.caught + self.leaked)

    @property
    def f1(self) -> float:
        return 2 * self.caught / max(1, 2 * self.caught + self.wrongly_dropped + self.leaked)

    @property
    def cost(self) -> int:
        """Dropping real news is three times as bad as letting a duplicate through."""
        return 3 * self.wrongly_dropped + self.leaked


def score(labels: Iterable[Label], dropped: Collection[str]) -> Score:
    outcomes = [(label.label in DROP, label.id in dropped) for label in labels if label.label != "either"]
    return Score(outcomes.count((True, True)), outcomes.count((False, True)), outcomes.count((True, False)))
