"""From frames to phone n-grams: recognisers, grammars, counters, and the vectors that are made of their counts."""
