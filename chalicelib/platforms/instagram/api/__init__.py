"""The built-in reader of Meta's Business Discovery API."""
