"""The account of what a decoder lost, and where."""

# Time stamps are rounded, and some codecs' are off by a block.
_LEAST_GAP_SECONDS, _LEAST_EXACT_GAP_SECONDS = 0.1, 0.001
# Silence that may be put in beyond the audio's own length. Wild time stamps must not make hours of a small file.
_MOST_FILLED_SECONDS = 600.0
_TIMES_SHOWN = 3


class Losses:
    """The damage, early end and change of channels that were met in decoding a track.

    `seconds` is how far the decoder has got. What is noted outlasts a rewind, and is noted once.
    """

    def __init__(self, exact_stamps: bool = False) -> None:
        self._least_gap = _LEAST_EXACT_GAP_SECONDS if exact_stamps else _LEAST_GAP_SECONDS
        self._lost_at: set[int] = set()
        self._ends_early_at: float | None = None
        self._channels_change_at: float | None = None
        self.rewind()

    def rewind(self) -> None:
        """Go back to the start of the track, for another pass."""
        self.seconds, self._filled, self._first_channels = 0.0, 0.0, 0
        self._next_stamp: float | None = None
        self._after_damage = False

    def note_damage(self) -> None:
        self._lost_at.add(int(self.seconds))
        self._after_damage = True

    def note_early_end(self) -> None:
        self._ends_early_at = self.seconds

    def advance(self, stamp: float | None, seconds: float, channels: int) -> float:
        """Count a decoded frame, and return the seconds of silence that must precede it to keep its time."""
        gap = 0.0 if stamp is None or self._next_stamp is None else stamp - self._next_stamp
        if gap > self._least_gap:
            self.note_damage()
        decoded = self.seconds - self._filled
        if not (self._after_damage and 0 < gap < _MOST_FILLED_SECONDS + decoded - self._filled):
            gap = 0.0
        self._after_damage = False
        self._first_channels = self._first_channels or channels
        if channels > self._first_channels and self._channels_change_at is None:
            self._channels_change_at = self.seconds
        start = self._next_stamp if stamp is None else stamp
        if start is not None:
            self._next_stamp = start + seconds
        self._filled += gap
        self.seconds += gap + seconds
        return gap

    def warnings(self) -> list[str]:
        """A phrase for the user on each kind of loss that was noted."""
        warnings, times = [], sorted(self._lost_at)
        if self._ends_early_at is not None:
            # The packet that the cut went through is no damage of its own.
            times = [time for time in times if time < int(self._ends_early_at)]
            warnings.append(f"audio was lost: it ends early, at {self._ends_early_at:.1f} s")
        if times:
            more = f" and {len(times) - _TIMES_SHOWN} more places" if len(times) > _TIMES_SHOWN else ""
            warnings.insert(0, f"audio was lost to damage at {', '.join(map(str, times[:_TIMES_SHOWN]))} s{more}")
        if self._channels_change_at is not None:
            warnings.append(f"it gains channels at {self._channels_change_at:.1f} s, which were mixed into the first")
        return warnings
