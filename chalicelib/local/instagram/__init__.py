"""A stand-in for Meta's API, written from its reference, for the demo and the tests."""
