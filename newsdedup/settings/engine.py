"""The settings that shape verdicts."""

from dataclasses import dataclass

from newsdedup.settings.loader import duration, one_of, probability, setting

METHODS = ("judge", "exact", "simhash", "minhash", "title-body", "semantic")


@dataclass(frozen=True)
class EngineSettings:
    """Verdicts."""

    window: float | None = setting(
        None, "compare articles at most this far apart, such as 7d (serve: 7d; else no limit)", parse=duration
    )
    method: str = setting("judge", f"one of {', '.join(METHODS)}", parse=one_of(*METHODS))
    threshold: float | None = setting(
        None, "drop at this score or above; higher drops less (default: the method's own)", parse=probability
    )
    distance: int | None = setting(
        None, "the most bits by which two SimHashes of duplicates differ", parse=int, metavar="BITS"
    )
    judge: str | None = setting(None, "a judge written by `newsdedup tune`", metavar="FILE")
    dictionary: str | None = setting(None, "a jieba user dictionary of names", metavar="FILE")
