"""Many runs of one model: sweeps, fits and learning."""
