"""Reading audio, detecting speech and making frames."""
