"""The one loop, with its batches, optimiser, budget, checkpoints and recipes."""
