{{ accuracy_by('level', 'level') }}
