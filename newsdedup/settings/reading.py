"""The settings that turn records into articles."""

from dataclasses import dataclass

from newsdedup.settings.loader import setting


@dataclass(frozen=True)
class ReadingSettings:
    """Reading records."""

    scope_field: str | None = setting(None, "compare only articles that agree in this field", metavar="FIELD")
