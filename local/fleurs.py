"""Writes OUT/manifest.tsv with `phonolid.corpus.importers.fleurs`. `--help` shows the layout that it expects."""

from phonolid.corpus.importers.fleurs import import_fleurs
from phonolid.corpus.importers.script import run_as_script

if __name__ == "__main__":
    run_as_script(import_fleurs)
