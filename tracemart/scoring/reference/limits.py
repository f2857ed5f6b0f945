"""The largest reference that is accepted. docs/references.md states these for users."""

MAX_SIZE = 20_000
MAX_DEPTH = 32
MAX_ARGUMENT_DEPTH = 64
MAX_ANY_ORDER_ITEMS = 200
MAX_LOOKALIKE_ITEMS = 16
# Python refuses to print an integer of more than 4,300 digits.
MAX_COUNT_DIGITS = 4_000
# Layers that interlock are compiled by listing their combinations.
MAX_LISTED_COMBINATIONS = 720
