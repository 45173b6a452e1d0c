"""Each module here registers one type of tree. The registry imports them all."""
