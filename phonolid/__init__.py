"""Spoken language identification from phone n-grams."""
