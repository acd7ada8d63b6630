"""A 3D eye, or a phantom of one, cut by a moving probe."""
