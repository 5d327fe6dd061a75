"""What a recipe for grammars provides."""

from abc import abstractmethod
from typing import NamedTuple

from phonolid.core.kinds import Kind
from phonolid.phonotactics.counting.protocol import CounterSettings
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.tokenizers.parent_counts import ParentCounts


class Derivation(NamedTuple):
    """The grammars and the counter of the bank whose training counts other grammars are derived from."""

    grammars: GrammarSettings
    counts: CounterSettings


class GrammarSettings(Kind):
    """What `grammars:` takes."""

    @abstractmethod
    def fit(self, phones: int, parent: ParentCounts | None) -> list[Grammar]:
        """The grammars for a recogniser of so many phones. `parent` has the counts that `parent()` asked for."""

    def parent(self) -> Derivation | None:
        """The counts that the grammars are derived from, if any."""
        return None

    @property
    def order(self) -> int:
        """The order of the grammars: 1 for a plain loop."""
        return 1

    def most_phones(self, phones: int) -> int:
        """The size of its largest grammar, for a recogniser of so many phones."""
        return phones
