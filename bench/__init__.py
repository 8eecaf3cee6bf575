"""Benchmarks. Each reports times with their ratio to a yardstick from the same run."""
