"""`audit` on a manifest with a tenth of its labels changed: the share of those that it puts into its worst tenth."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import phonolid
from benchmarks.speech import SPEECH
from phonolid.corpus.manifest import read_manifest, write_manifest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path, default=SPEECH / "field.tsv")
    parser.add_argument("--model", default="ready-fast")
    options = parser.parse_args()
    rows, random = read_manifest(options.manifest), np.random.default_rng(0)
    labels = {row.language for row in rows}
    changed = random.permutation(len(rows))[: len(rows) // 10]
    for number in changed:
        rows[number] = rows[number].replaced(language=str(random.choice(sorted(labels - {rows[number].language}))))
    with tempfile.TemporaryDirectory() as folder:
        write_manifest(Path(folder, "changed.tsv"), rows)
        findings = phonolid.audit(Path(folder, "changed.tsv"), model=options.model)
    # The header is line 1.
    found = {finding.line for finding in findings[: len(changed)]} & set((changed + 2).tolist())
    print(f"In the worst tenth: {100 * len(found) / len(changed):.1f} % of {len(changed)} changed labels")


if __name__ == "__main__":
    main()
