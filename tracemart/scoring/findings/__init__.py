"""How one list of calls differs from another. The models choose the lists and weigh the results."""
