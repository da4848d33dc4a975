"""The generators, the discriminators, and search over one narrow interface."""
