snapshots:
  - name: university_history
    description: One row for each version of a university, with the period in which the list showed it.
    relation: ref('stg_universities')
    config:
      unique_key: main_domain
      strategy: check
      check_cols: [name, country]
      hard_deletes: invalidate
