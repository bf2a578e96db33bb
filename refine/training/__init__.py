"""Trains a prior on labelled albums: the shipped one from nothing, or a user's from the shipped one."""

from refine.training.trainer import train_prior

__all__ = ["train_prior"]
