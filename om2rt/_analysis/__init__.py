"""Judging results: solvers against each other, and a library against its reference results."""
