"""Bag-of-n-gram vectors and their SVMs."""
