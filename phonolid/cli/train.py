"""`phonolid train`: trains a model on labelled recordings."""

from typing import Any

from phonolid.api import train


def main(**arguments: Any) -> int:
    train(**arguments)
    return 0
