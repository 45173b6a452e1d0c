"""What can be learnt about any Atari game by playing it at random and watching the screen."""
