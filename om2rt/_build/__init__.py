"""From Modelica sources to a compiled module, through a cache."""
