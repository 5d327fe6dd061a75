"""Writes OUT/manifest.tsv with `phonolid.corpus.importers.lre07_train`. `--help` shows the layout that it expects."""

from phonolid.corpus.importers.lre07_train import import_lre07_train
from phonolid.corpus.importers.script import run_as_script

if __name__ == "__main__":
    run_as_script(import_lre07_train)
