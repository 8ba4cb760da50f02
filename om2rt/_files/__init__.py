"""The files that users bring and take away: inputs, results and plots."""
