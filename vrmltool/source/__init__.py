"""Files in and out: bytes to text, where a URL leads and whether it may be read, and the limits."""
