"""Ratios measured beside peers on identical synthetic input. Run them with `make bench`."""
