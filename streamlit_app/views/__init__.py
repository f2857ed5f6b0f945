"""The dashboard's pages, one in each file."""
