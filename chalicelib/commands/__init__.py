"""The table of commands and queues, and what runs them."""
