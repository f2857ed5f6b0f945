"""Access to input files, on local disks or in remote stores, and the rules on what may be read."""
