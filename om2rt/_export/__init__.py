"""Models that leave om2rt: FMUs, stand-alone C, and protected binaries."""
