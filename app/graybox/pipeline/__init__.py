"""The verbs that the command line, the viewer and the Python API share."""
