"""Alerts and the record of command runs."""
