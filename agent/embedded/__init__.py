"""Runs Clerkwell on one machine with nothing else installed."""
