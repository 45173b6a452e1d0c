"""What is played: environment ids, play rules, the engine, and the views that models see."""
