"""The world's languages by their ISO 639 codes: English names and numbers of speakers, from the Unicode CLDR."""

from collections.abc import Iterable, Mapping, Sequence

import langcodes
import numpy as np
from scipy.special import log_softmax

from phonolid.core.records import Floats
from phonolid.core.text import folded
from phonolid.corpus.labels import language_of, quoted
from phonolid.errors import PhonolidError

# The CLDR has no count for some languages, and a tiny one for those that are only learned.
_FEWEST_SPEAKERS = 100_000


def english_names(labels: Sequence[str]) -> dict[str, str]:
    """The name of each label's language. Raises PhonolidError unless all are ISO 639 codes."""
    codes = sorted(set(map(language_of, labels)))
    if others := [code for code in codes if not langcodes.tag_is_valid(code)]:
        raise PhonolidError(f"`speaker_prior` needs labels that are ISO 639 codes, unlike {quoted(others)}.")
    return {code: langcodes.get(code, normalize=False).language_name() for code in codes}


def log_speaker_priors(labels: Sequence[str], power: float) -> Floats:
    """The logarithm of each label's prior, which follows the number of its language's speakers to a power."""
    speakers = [langcodes.get(language_of(label)).speaking_population() for label in labels]
    return log_softmax(power * np.log(np.maximum(speakers, _FEWEST_SPEAKERS)))


def as_known(labels: Iterable[str], classes: Sequence[str], names: Mapping[str, str]) -> dict[str, str]:
    """A map from each label to the way that a model with these classes spells it, or its language.

    Where the model has English `names`, a language may also be given by its name or by a three-letter code.
    """
    spellings = {folded(name): code for code, name in names.items()}
    for code in names:
        language = langcodes.get(code, normalize=False)
        spellings |= dict.fromkeys([language.to_alpha3(), language.to_alpha3("B")], code)
    spellings |= {folded(name): name for name in [*map(language_of, classes), *classes]}

    def spelled(label: str) -> str:
        language, dot, dialect = label.partition(".")
        label = spellings.get(folded(language), language) + dot + dialect
        return spellings.get(folded(label), label)

    return {label: spelled(label) for label in labels}
