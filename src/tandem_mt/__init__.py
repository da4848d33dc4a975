"""Tandem trains a machine translator from the text you have, in the time you have."""
