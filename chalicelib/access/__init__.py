"""Users, collector clients, tokens, the rate limit and usage."""
