"""Telling subscribers what happened: at least once, and in order for each task."""
