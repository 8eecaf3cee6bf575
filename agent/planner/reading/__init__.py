"""Understands requests and answers in plain English, German and French. docs/words.md tells how."""

from agent.planner.reading.answers import read_answer
from agent.planner.reading.conversation import read_on
from agent.planner.reading.verdict import Understood, read

__all__ = ["Understood", "read", "read_answer", "read_on"]
