"""The search for a short rule on objects by its own score, which copying an oracle cannot find."""
