"""The pages: server-rendered, with one style sheet and one small script."""
