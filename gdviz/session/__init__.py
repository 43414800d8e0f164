"""One visitor's state, the actions on it, and the controls as data."""
