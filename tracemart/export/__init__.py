"""Write the marts as files for other programs and for people."""
