"""What is done to the rows of every reader before they are stored, so that no reader need do it."""
