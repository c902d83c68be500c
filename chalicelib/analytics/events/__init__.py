"""What a manager would want to hear about creators, and the webhooks that tell it."""
