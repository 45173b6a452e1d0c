"""Learning a finder from random play. Unlike the finder that it makes, this may change."""
