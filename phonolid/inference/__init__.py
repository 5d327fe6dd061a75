"""A model and its format on disk, and the way from a recording to the answer that users are given."""
