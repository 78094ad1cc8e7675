"""Simulate what respool and its peers cost on Arm cores, from the instructions that they run."""
