"""Writes OUT/manifest.tsv with `phonolid.corpus.importers.callfriend`. `--help` shows the layout that it expects."""

from phonolid.corpus.importers.callfriend import import_callfriend
from phonolid.corpus.importers.script import run_as_script

if __name__ == "__main__":
    run_as_script(import_callfriend)
