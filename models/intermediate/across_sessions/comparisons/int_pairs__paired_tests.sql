{{ paired_tests(ref('int_pairs__tasks'), 'run_a, run_b') }}
