"""Weighted phone acceptors, and their compilation to OpenFst."""
