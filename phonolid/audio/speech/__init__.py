"""Speech detection, or voice activity detection."""
