"""Packages Postbox, deploys it and reaches a deployed stage."""
