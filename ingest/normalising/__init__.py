"""Normalise every reader's rows before they are stored, so that no reader need do it."""
