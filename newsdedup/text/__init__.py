"""Cleaning, folding, figures and words."""
