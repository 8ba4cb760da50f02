"""System Structure and Parameterization: running such systems, and exporting configs as them."""
