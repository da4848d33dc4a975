"""The model folder, and weights in other libraries' layouts."""
