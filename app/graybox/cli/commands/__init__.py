"""The commands of `gray`. Each file is named after the commands that it holds."""
