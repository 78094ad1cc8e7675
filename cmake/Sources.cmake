# The sources of the core.
