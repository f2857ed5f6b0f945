"""Find a workspace's inputs by the names in its folders, without opening any file."""
