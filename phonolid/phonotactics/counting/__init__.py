"""Counters: state scores and grammars in, phone n-gram counts out."""
