"""Error rates, and the tables that hold them."""
