"""3D scenes: their format, where they come from, and the poses that move them."""
