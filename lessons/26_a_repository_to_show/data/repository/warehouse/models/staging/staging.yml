sources:
  - name: raw
    tables:
      - name: answers
        description: One row for each answer of the API, exactly as it came.

models:
  - name: stg_universities
    description: One row for each main domain in the newest answer.
    columns:
      - name: main_domain
        description: The first of the university's domains, in small letters.
        data_tests: [unique, not_null]
      - name: name
        data_tests: [not_null]
      - name: country
        data_tests: [not_null]
