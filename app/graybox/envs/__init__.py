"""What is played or stepped through: Gymnasium environments, Atari games, images and logs."""
