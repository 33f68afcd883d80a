"""Bytes to the text that is stored: capture, decoding, cleaning, masking and size."""
