seeds:
  - name: question_type_words
    description: >-
      A task is of a question type if a word in one of its tools starts with one of that type's
      words. Seeds that a project lists in the var question_type_seeds add to these.
