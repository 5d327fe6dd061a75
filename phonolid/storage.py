"""`write_table`, under the name by which users' corpus scripts import it."""

from phonolid.core.files import write_table

__all__ = ["write_table"]
