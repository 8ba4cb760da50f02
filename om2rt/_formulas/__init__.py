"""Formulas in Modelica's expression syntax: their trees, and their values on arrays."""
