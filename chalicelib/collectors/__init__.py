"""The queue of jobs that browser collectors lease."""
