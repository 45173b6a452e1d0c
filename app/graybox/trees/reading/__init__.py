"""Reading what people type about a tree. Nothing here evaluates text as code."""
