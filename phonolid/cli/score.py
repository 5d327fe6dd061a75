"""`phonolid score`: measures anyone's scores in NIST's trial format."""

import json as json_format
from pathlib import Path

from tabulate import tabulate

from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import Row
from phonolid.corpus.nist_keys import read_key
from phonolid.corpus.table import has_header
from phonolid.evaluation.nist import read_trials
from phonolid.evaluation.results import Result


def main(key: Path, scores: Path, json: bool) -> int:
    results = [{"test": test, **Result.of(trials).model_dump()} for test, trials in read_trials(scores, _key(key))]
    print("\n".join(map(json_format.dumps, results)) if json else tabulate(results, "keys", floatfmt=".2f"))
    return 0


def _key(path: Path) -> list[Row]:
    """The test rows of a manifest, or the rows of one of NIST's keys.

    The key of 1996 comes in a file for each duration, so the importer's manifest serves better there.
    """
    if path.is_dir() or has_header(path, ("path", "language")):
        return [row for row in read_data(path) if row.split in (None, "test")]
    return read_key(path)
