"""From a pipeline and a recording to what users are told."""
