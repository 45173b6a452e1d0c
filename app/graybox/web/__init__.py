"""This package is the web server of the gallery, the viewer, the reports and the Lab."""
