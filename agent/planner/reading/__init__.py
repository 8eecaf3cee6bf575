"""Understands requests and answers in plain English, German and French. docs/words.md tells how."""

from agent.planner.reading.answers import bearing_words, read_answer
from agent.planner.reading.conversation import read_on
from agent.planner.reading.verdict import Understood, asks_for_draft, read

__all__ = ["Understood", "asks_for_draft", "bearing_words", "read", "read_answer", "read_on"]
