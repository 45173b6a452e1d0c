"""This package stores models and datasets in profiles, and defines their file formats."""
