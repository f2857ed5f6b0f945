"""Code that readers share. A reader says where its format keeps things; this gives the meaning."""
