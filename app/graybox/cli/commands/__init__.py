"""The commands of `gray`. Each file is named after those that it holds."""
