"""Talks to callers and decides what to do."""
