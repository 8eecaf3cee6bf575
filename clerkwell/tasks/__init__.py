"""Durable tasks: their requests, states, events and jobs."""
