"""Compare two lists of calls for findings. The models choose the lists and weigh the results."""
