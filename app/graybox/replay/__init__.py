"""A game, a clip or a set of images, which a viewer steps through, rewinds and changes."""
