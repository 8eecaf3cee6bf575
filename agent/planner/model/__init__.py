"""A configured language model proposes a reading where the grammar is not certain. docs/model.md tells how."""

from agent.planner.model.consulting import read, read_on

__all__ = ["read", "read_on"]
