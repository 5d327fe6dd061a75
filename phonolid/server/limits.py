"""What the service refuses."""

from pydantic import PositiveFloat, PositiveInt

from phonolid.core.records import Record


class Limits(Record):
    """The most `megabytes` and `seconds` of an upload, and `connections` that are at work at once.

    A client that sends nothing for `idle_seconds` is dropped, and so is one whose upload takes `upload_seconds`.
    """

    megabytes: PositiveFloat = 50
    seconds: PositiveFloat = 600
    connections: PositiveInt = 64
    idle_seconds: PositiveFloat = 20
    upload_seconds: PositiveFloat = 300

    @property
    def bytes(self) -> int:
        return round(self.megabytes * 1e6)
