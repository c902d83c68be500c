"""Learning of new videos, from feeds and from the hub's pushes."""
