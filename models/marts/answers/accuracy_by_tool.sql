{{ accuracy_by('tool', each('tools')) }}
