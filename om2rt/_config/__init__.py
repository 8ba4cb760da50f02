"""The XML format of configs: its grammar, reading it, its schemas, and sample configs."""
