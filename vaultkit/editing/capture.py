"""The options that every verb which creates a note takes."""

from msgspec import Struct


class Capture(Struct, frozen=True):
    layer: str | None = None
    tier: str | None = None
    tags: list[str] = []
    valid_from: str | None = None
    valid_to: str | None = None
    visibility: str | None = None
    files: list[str] = []
