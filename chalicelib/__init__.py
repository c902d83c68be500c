"""Postbox: a tracker of Instagram and YouTube creators."""
