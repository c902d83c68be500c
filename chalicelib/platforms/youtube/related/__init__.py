"""Finding channels that are like a tracked one."""
