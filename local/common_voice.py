"""Writes OUT/manifest.tsv with `phonolid.corpus.importers.common_voice`. `--help` shows the layout that it expects."""

from phonolid.corpus.importers.common_voice import import_common_voice
from phonolid.corpus.importers.script import run_as_script

if __name__ == "__main__":
    run_as_script(import_common_voice)
