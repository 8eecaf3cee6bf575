"""Turns words into typed requests, and requests into plans and drafts."""
