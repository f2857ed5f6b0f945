{{ pair_caveats(ref('int_pairs__tasks'), ref('int_outcomes')) }}
