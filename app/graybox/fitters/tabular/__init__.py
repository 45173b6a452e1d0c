"""The fitting of small trees to named features, with all samples in memory."""
