"""A view says what one model sees of a step, and where that lies on the screen."""
