unit_tests:
  - name: answers_are_normalised_and_scored_both_ways
    model: int_answers__scored
    given:
      - input: ref('int_answers__with_truth')
        rows:
          - {answer_id: spacing, predicted_answer: " New  York!", actual_answer: new york}
          - {answer_id: decimal, predicted_answer: "3.14", actual_answer: "314"}
          - {answer_id: float, predicted_answer: "3.0", actual_answer: "3"}
          - {answer_id: punctuation, predicted_answer: "!", actual_answer: "..."}
          - {answer_id: blank, predicted_answer: null, actual_answer: x}
          - {answer_id: unscored, predicted_answer: x, actual_answer: null}
      - input: source('raw', 'settings')
        rows: [{deleted_characters: ".!", replacements: "[]", correct_by: gaia_correct}]
      - {input: "source('raw', 'dataset_rules')", rows: []}
    expect:
      rows:
        - {answer_id: spacing, exact_match: true, contains_answer: true, is_correct: true}
        - {answer_id: decimal, exact_match: true, contains_answer: true, is_correct: false}
        - {answer_id: float, exact_match: false, contains_answer: true, is_correct: true}
        - {answer_id: punctuation, exact_match: false, contains_answer: false, is_correct: true}
        - {answer_id: blank, exact_match: false, contains_answer: false, is_correct: false}
        - {answer_id: unscored, exact_match: null, contains_answer: null, is_correct: null}
