"""Rigs: from a config to a checked plan, and from that to a running host."""
