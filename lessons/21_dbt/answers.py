# %% models/stg_countries.sql: right
# %%writefile models/stg_countries.sql
# WITH ranked AS (
#     SELECT *, row_number() OVER (PARTITION BY code ORDER BY load_number DESC) AS place
#     FROM {{ source("bronze", "countries") }}
# )
# SELECT name, code, region, NULLIF(population, '0')::bigint AS population FROM ranked WHERE place = 1

# %% models/stg_countries.sql: typed_name
# %%writefile models/stg_countries.sql
# SELECT DISTINCT ON (code) code, name, region, NULLIF(population::bigint, 0) AS population
# FROM bronze.countries ORDER BY code, load_number DESC

# %% models/stg_countries.sql: semicolon
# %%writefile models/stg_countries.sql
# SELECT DISTINCT ON (code) code, name, region, NULLIF(population::bigint, 0) AS population
# FROM {{ source('bronze', 'countries') }} ORDER BY code, load_number DESC;

# %% models/stg_countries.sql: zero_kept
# %%writefile models/stg_countries.sql
# SELECT DISTINCT ON (code) code, name, region, population::bigint AS population
# FROM {{ source('bronze', 'countries') }} ORDER BY code, load_number DESC

# %% models/stg_countries.sql: last_load_only
# %%writefile models/stg_countries.sql
# SELECT code, name, region, nullif(population::bigint, 0) AS population FROM {{ source('bronze', 'countries') }}
# WHERE load_number = (SELECT max(load_number) FROM {{ source('bronze', 'countries') }})

# %% models/stg_countries.sql: zero_dropped
# %%writefile models/stg_countries.sql
# SELECT DISTINCT ON (code) code, name, region, population::bigint AS population
# FROM {{ source('bronze', 'countries') }}
# WHERE population::bigint <> 0 ORDER BY code, load_number DESC

# %% models/by_region.sql: right
# %%writefile models/by_region.sql
# {{ config(materialized='table') }}
# SELECT region, sum(population) AS population, sum(students) AS students
# FROM (
#     SELECT region, population, 0 AS students FROM {{ ref('stg_countries') }}
#     UNION ALL
#     SELECT region, 0, students FROM {{ ref('fact_signup') }} JOIN {{ ref('stg_countries') }} ON code = country_code
# ) AS parts
# GROUP BY region

# %% models/by_region.sql: typed_name
# %%writefile models/by_region.sql
# {{ config(materialized='table') }}
# WITH totals AS (SELECT country_code AS code, sum(students) AS n FROM dev.fact_signup GROUP BY 1)
# SELECT region, coalesce(sum(n), 0) AS students, sum(population) AS population
# FROM {{ ref('stg_countries') }} LEFT JOIN totals USING (code) GROUP BY region

# %% models/by_region.sql: not_a_table
# %%writefile models/by_region.sql
# WITH totals AS (SELECT country_code AS code, sum(students) AS n FROM {{ ref('fact_signup') }} GROUP BY 1)
# SELECT region, coalesce(sum(n), 0) AS students, sum(population) AS population
# FROM {{ ref('stg_countries') }} LEFT JOIN totals USING (code) GROUP BY region

# %% models/by_region.sql: fan_out
# %%writefile models/by_region.sql
# {{ config(materialized='table') }}
# SELECT region, coalesce(sum(students), 0) AS students, sum(population) AS population
# FROM {{ ref('stg_countries') }} LEFT JOIN {{ ref('fact_signup') }} ON code = country_code GROUP BY region

# %% models/by_region.sql: distinct_sum
# %%writefile models/by_region.sql
# {{ config(materialized='table') }}
# SELECT region, coalesce(sum(students), 0) AS students, sum(DISTINCT population) AS population
# FROM {{ ref('stg_countries') }} c LEFT JOIN {{ ref('fact_signup') }} f ON c.code = f.country_code GROUP BY region

# %% models/by_region.sql: countries_dropped
# %%writefile models/by_region.sql
# {{ config(materialized='table') }}
# WITH s AS (SELECT country_code, sum(students) AS students FROM {{ ref('fact_signup') }} GROUP BY 1)
# SELECT region, coalesce(sum(students), 0) AS students, sum(population) AS population
# FROM {{ ref('stg_countries') }} c JOIN s ON c.code = s.country_code GROUP BY region

# %% models/countries.yml: right
# %%writefile models/countries.yml
# models:
#   - name: fact_signup
#     columns:
#       - name: country_code
#         tests: [not_null, {relationships: {to: "ref('stg_countries')", field: code}}]
#   - name: stg_countries
#     columns: [{name: code, tests: [not_null, unique]}]

# %% models/countries.yml: null_allowed
# %%writefile models/countries.yml
# models:
#   - name: fact_signup
#     columns:
#       - name: country_code
#         tests: [{relationships: {to: "ref('stg_countries')", field: code}}]
#   - name: stg_countries
#     columns: [{name: code, tests: [not_null, unique]}]

# %% models/countries.yml: fails_on_good_data
# %%writefile models/countries.yml
# models:
#   - name: fact_signup
#     columns:
#       - name: country_code
#         tests: [unique, not_null, {relationships: {to: "ref('stg_countries')", field: code}}]
#   - name: stg_countries
#     columns: [{name: code, tests: [not_null, unique]}]

# %% models/daily_totals.sql: right
# %%writefile models/daily_totals.sql
# {{ config(materialized='incremental', unique_key=['day']) }}
# SELECT day, sum(students) AS students, max(load_number) AS load_number FROM {{ ref('stg_signups') }}
# GROUP BY day
# {% if is_incremental() %} HAVING max(load_number) > (SELECT coalesce(max(load_number), 0) FROM {{ this }}) {% endif %}

# %% models/daily_totals.sql: part_of_a_day
# %%writefile models/daily_totals.sql
# {{ config(materialized='incremental', unique_key=['day']) }}
# SELECT day, sum(students) AS students, max(load_number) AS load_number FROM {{ ref('stg_signups') }}
# {% if is_incremental() %} WHERE load_number > (SELECT coalesce(max(load_number), 0) FROM {{ this }}) {% endif %}
# GROUP BY day

# %% models/daily_totals.sql: no_key
# %%writefile models/daily_totals.sql
# {{ config(materialized='incremental') }}
# SELECT day, sum(students) AS students, max(load_number) AS load_number FROM {{ ref('stg_signups') }}
# GROUP BY day
# {% if is_incremental() %} HAVING max(load_number) > (SELECT coalesce(max(load_number), 0) FROM {{ this }}) {% endif %}

# %% models/daily_totals.sql: writes_everything
# %%writefile models/daily_totals.sql
# {{ config(materialized='incremental', unique_key=['day']) }}
# SELECT day, sum(students) AS students, max(load_number) AS load_number FROM {{ ref('stg_signups') }}
# GROUP BY day

# %% models/daily_totals.sql: no_key
# %%writefile models/daily_totals.sql
# {{ config(materialized='incremental', unique_key=['day', 'load_number']) }}
# SELECT day, sum(students) AS students, max(load_number) AS load_number FROM {{ ref('stg_signups') }}
# {% if is_incremental() %}
# WHERE day IN (SELECT day FROM {{ ref('stg_signups') }}
#     WHERE load_number > (SELECT coalesce(max(load_number), 0) FROM {{ this }}))
# {% endif %}
# GROUP BY day

# %% snapshots/account_history.yml: right
# %%writefile snapshots/account_history.yml
# snapshots:
#   - name: account_history
#     relation: source("bronze", "accounts")
#     config: {unique_key: [main_domain], strategy: check, check_cols: [seats, plan], invalidate_hard_deletes: true}

# %% snapshots/account_history.yml: version_every_night
# %%writefile snapshots/account_history.yml
# snapshots:
#   - name: account_history
#     relation: source("bronze", "accounts")
#     config: {unique_key: [main_domain], strategy: check, check_cols: all, hard_deletes: invalidate}

# %% snapshots/account_history.yml: deletes_ignored
# %%writefile snapshots/account_history.yml
# snapshots:
#   - name: account_history
#     relation: source("bronze", "accounts")
#     config: {unique_key: [main_domain], strategy: check, check_cols: [plan, seats]}
