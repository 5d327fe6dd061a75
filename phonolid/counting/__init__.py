"""Counters: state scores and grammars in, phone n-gram counts out."""

from typing import Annotated

from pydantic import Field

from phonolid.counting.best import Best
from phonolid.counting.exact import Exact
from phonolid.counting.lattice import Lattices
from phonolid.records import default_kind

Counter = Annotated[Exact | Lattices | Best, Field(discriminator="kind"), default_kind("exact")]
