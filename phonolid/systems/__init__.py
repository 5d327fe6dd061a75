"""Classifiers, which turn stored statistics into scores."""
