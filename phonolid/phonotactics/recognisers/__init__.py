"""Scorers of HMM states, and their training."""
