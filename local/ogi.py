"""Writes OUT/manifest.tsv with `phonolid.corpus.importers.ogi`. `--help` shows the layout that it expects."""

from phonolid.corpus.importers.ogi import import_ogi
from phonolid.corpus.importers.script import run_as_script

if __name__ == "__main__":
    run_as_script(import_ogi)
