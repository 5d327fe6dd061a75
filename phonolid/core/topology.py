"""The topology of every phone's HMM."""

# Left to right, each with a self-loop and no skips.
STATES = 3
