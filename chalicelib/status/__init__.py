"""Whether the whole system is doing its work."""
