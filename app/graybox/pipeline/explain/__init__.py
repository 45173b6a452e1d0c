"""From an agent to the smallest tree that plays as well."""
