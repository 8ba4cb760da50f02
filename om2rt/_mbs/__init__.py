"""Mechanisms: from a description, through a graph of equations, to Modelica, NumPy and MATLAB."""
