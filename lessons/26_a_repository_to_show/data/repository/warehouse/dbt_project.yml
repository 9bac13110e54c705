name: universities
profile: universities

flags:
  send_anonymous_usage_stats: false

models:
  universities:
    marts:
      +materialized: table
