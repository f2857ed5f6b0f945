models:
  - name: fct_failed_tests
    description: >-
      Which of the grader's tests failed, and with what error? One row per session_id and
      test_number.
    config:
      unique_key: [session_id, test_number]
    columns:
      - {name: run, data_type: string, description: '{{ doc("run") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: model, data_type: string, description: '{{ doc("model") }}'}
      - {name: session_id, data_type: string, description: '{{ doc("session_id") }}'}
      - {name: task_id, data_type: string, description: '{{ doc("task_id") }}'}
      - name: test_number
        data_type: bigint
        description: Its place among the session's failed tests, from 1.
      - name: test
        data_type: string
        description: The test's name.
      - name: test_group
        data_type: string
        description: >-
          fail_to_pass for a test that had to start passing, and pass_to_pass for one that had to
          keep passing. NULL where the grader doesn't say.
      - name: message
        data_type: string
        description: The assertion or the error, where the grader's output has it.
