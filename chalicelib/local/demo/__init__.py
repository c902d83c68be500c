"""`postbox demo`: a throwaway installation in which everything is synthetic."""
