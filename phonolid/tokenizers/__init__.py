"""Banks of tokenizers, and the recipes for their grammars."""
