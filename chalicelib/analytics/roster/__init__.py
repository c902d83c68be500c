"""The figures that the roster is sorted, filtered and searched by."""
