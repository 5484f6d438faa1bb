"""What every model shares: a fit that never changes, and the life cycle around it."""
