"""Importers: a function for each corpus, from its folder as it is distributed to the rows of a manifest."""
