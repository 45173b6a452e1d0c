"""Testing whether a tree plays by what its maps show, and how far it speaks for its oracle."""
