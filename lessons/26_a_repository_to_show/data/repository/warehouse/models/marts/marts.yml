models:
  - name: universities
    description: One row for each university, with what its domain's ending shows.
    columns:
      - name: main_domain
        data_tests: [unique, not_null]
      - name: kind
        data_tests:
          - accepted_values:
              arguments:
                values: [edu, academic, other]

  - name: domain_kinds
    description: One row for each kind of domain. The README's chart reads it.
    columns:
      - name: kind
        data_tests: [unique, not_null]
