"""The server of the dashboard, and the client that tests use. Their protocol is private."""
