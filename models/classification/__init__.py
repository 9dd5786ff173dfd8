"""From walls to assembly codes."""
