"""This package turns play that other programs have logged into a dataset.

A reader gives a table. `column_roles` says what each column is, and `log_to_dataset` stores it.
"""
