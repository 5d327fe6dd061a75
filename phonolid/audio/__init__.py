"""Decoding, resampling, channels, augmentation and speech detection."""
