"""The recipes for grammars, which make a recogniser into tokenizers: the null grammar, TOPT and TALM."""
