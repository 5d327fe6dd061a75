"""`phonolid train`"""

from typing import Any

from phonolid.api import train


def main(**arguments: Any) -> int:
    train(**arguments)
    return 0
