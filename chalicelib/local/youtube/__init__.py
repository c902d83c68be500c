"""A stand-in YouTube with synthetic channels, over real HTTP: API, feeds, pictures and hub."""
