"""What all readers share. A reader says where its format keeps things; these give the meaning."""
