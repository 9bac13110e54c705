# %% subregions: right
subregions = """
    -- 100% of the countries, as at 10:30 or :later, %s and %(name)s
    SELECT CASE WHEN subregion LIKE '_%' THEN subregion::text END AS subregion, code
    FROM bronze.countries AS c
    WHERE load_number = (SELECT max(load_number) FROM bronze.countries WHERE code = c.code) AND name <> ' :name';
"""

# %% subregions: empty_kept
subregions = """
    SELECT DISTINCT ON (code) code, subregion AS subregion FROM bronze.countries ORDER BY code, load_number DESC
"""

# %% subregions: every_load
subregions = """
    SELECT DISTINCT code, NULLIF(subregion, '') AS subregion FROM bronze.countries
"""

# %% subregions: oldest_wins
subregions = """
    SELECT DISTINCT ON (code) code, NULLIF(subregion, '') AS subregion FROM bronze.countries ORDER BY code, load_number
"""

# %% subregions: last_load_only
subregions = """
    SELECT code, NULLIF(subregion, '') AS subregion FROM bronze.countries
    WHERE load_number = (SELECT max(load_number) FROM bronze.countries)
"""

# %% subregions: double_quotes
subregions = """
    SELECT DISTINCT ON (code) code, NULLIF(subregion, "") AS subregion
    FROM bronze.countries ORDER BY code, load_number DESC
"""

# %% subregions: wrong
subregions = """
    SELECT code, subregion FORM bronze.countries WHERE name LIKE 'X%' AND code = :code
"""

# %% subregions: wrong
subregions = """
    CREATE TABLE bronze.subregions AS SELECT code, subregion FROM bronze.countries
"""

# %% subregions: wrong
subregions = query("SELECT code, subregion FROM bronze.countries")

# %% namesakes: right
namesakes = """
    SELECT DISTINCT * FROM (
        SELECT country_code, name, count(*) OVER (PARTITION BY name, country_code) AS copies
        FROM silver.universities
    ) AS counted WHERE copies >= 2
"""

# %% namesakes: no_having
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1, 2
"""

# %% namesakes: grouping_refused
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities WHERE count(*) > 1 GROUP BY 1, 2
"""

# %% namesakes: pairs_only
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1, 2 HAVING count(*) = 2
"""

# %% coverage: right
coverage = """
    WITH counted AS (
        SELECT country_code, count(*) AS d, count(DISTINCT main_domain) AS u FROM gold.fact_domain GROUP BY 1
    )
    SELECT code, coalesce(d, 0) AS domains, coalesce(u, 0) AS universities
    FROM gold.dim_country LEFT JOIN counted ON country_code = code
"""

# %% coverage: countries_lost
coverage = """
    SELECT code, count(*) AS domains, count(DISTINCT main_domain) AS universities
    FROM gold.dim_country JOIN gold.fact_domain ON country_code = code GROUP BY code
"""

# %% coverage: counts_empty_row
coverage = """
    SELECT code, count(*) AS domains, count(DISTINCT main_domain) AS universities
    FROM gold.dim_country LEFT JOIN gold.fact_domain ON country_code = code GROUP BY code
"""

# %% coverage: counts_domains
coverage = """
    SELECT code, count(domain) AS domains, count(main_domain) AS universities
    FROM gold.dim_country LEFT JOIN gold.fact_domain ON country_code = code GROUP BY code
"""

# %% coverage: null_for_none
coverage = """
    WITH counted AS (
        SELECT country_code, count(*) AS d, count(DISTINCT main_domain) AS u FROM gold.fact_domain GROUP BY 1
    )
    SELECT code, d AS domains, u AS universities
    FROM gold.dim_country LEFT JOIN counted ON country_code = code
"""

# %% signups: right
signups = """
    CREATE TABLE gold.fact_signup (
        day date NOT NULL, students int NOT NULL, main_domain text NOT NULL, UNIQUE (day, main_domain),
        CHECK (students > -1), FOREIGN KEY (main_domain) REFERENCES gold.dim_university (main_domain)
    );
"""

# %% signups: key_too_narrow
signups = """
    CREATE TABLE gold.fact_signup (
        main_domain text REFERENCES gold.dim_university, day date,
        students integer NOT NULL CHECK (students >= 0), PRIMARY KEY (main_domain)
    )
"""

# %% signups: zero_refused
signups = """
    CREATE TABLE gold.fact_signup (
        main_domain text REFERENCES gold.dim_university, day date,
        students integer NOT NULL CHECK (students > 0), PRIMARY KEY (main_domain, day)
    )
"""

# %% signups: grain_not_kept
signups = """
    CREATE TABLE gold.fact_signup (
        main_domain text REFERENCES gold.dim_university, day date,
        students integer NOT NULL CHECK (students >= 0), PRIMARY KEY (main_domain, day, students)
    )
"""

# %% signups: no_foreign_key
signups = """
    CREATE TABLE gold.fact_signup (
        main_domain text, day date,
        students integer NOT NULL CHECK (students >= 0), PRIMARY KEY (main_domain, day)
    )
"""

# %% signups: negative_allowed
signups = """
    CREATE TABLE gold.fact_signup (
        main_domain text REFERENCES gold.dim_university, day date,
        students integer NOT NULL, PRIMARY KEY (main_domain, day)
    )
"""

# %% signups: null_allowed
signups = """
    CREATE TABLE gold.fact_signup (
        main_domain text REFERENCES gold.dim_university, day date,
        students integer CHECK (students >= 0), PRIMARY KEY (main_domain, day)
    )
"""

# %% by_region: right
by_region = """
    WITH people AS (SELECT region, sum(population) AS population FROM gold.dim_country GROUP BY region),
    places AS (
        SELECT region, count(DISTINCT main_domain) AS universities
        FROM gold.dim_country LEFT JOIN gold.fact_domain ON country_code = code GROUP BY region
    )
    SELECT *, round(universities / (population / 1e6), 1) AS per_million FROM people JOIN places USING (region)
"""

# %% by_region: fan_out
by_region = """
    SELECT region, sum(population) AS population, count(DISTINCT main_domain) AS universities,
        round(count(DISTINCT main_domain) * 1e6 / sum(population), 1) AS per_million
    FROM gold.dim_country LEFT JOIN gold.fact_domain ON country_code = code GROUP BY region
"""

# %% by_region: countries_lost
by_region = """
    WITH counted AS (
        SELECT country_code, count(*) AS d, count(DISTINCT main_domain) AS u FROM gold.fact_domain GROUP BY 1
    )
    SELECT region, sum(population) AS population, coalesce(sum(u), 0) AS universities,
        round(coalesce(sum(u), 0) * 1e6 / sum(population), 1) AS per_million
    FROM gold.dim_country JOIN counted ON country_code = code GROUP BY region
"""

# %% by_region: distinct_population
by_region = """
    SELECT region, sum(DISTINCT population) AS population, count(DISTINCT main_domain) AS universities,
        round(count(DISTINCT main_domain) * 1e6 / sum(DISTINCT population), 1) AS per_million
    FROM gold.dim_country LEFT JOIN gold.fact_domain ON country_code = code GROUP BY region
"""

# %% by_region: counts_domains
by_region = """
    WITH counted AS (
        SELECT country_code, count(*) AS d, count(*) AS u FROM gold.fact_domain GROUP BY 1
    )
    SELECT region, sum(population) AS population, coalesce(sum(u), 0) AS universities,
        round(coalesce(sum(u), 0) * 1e6 / sum(population), 1) AS per_million
    FROM gold.dim_country LEFT JOIN counted ON country_code = code GROUP BY region
"""

# %% by_region: mean_of_rates
by_region = """
    WITH counted AS (
        SELECT country_code, count(*) AS d, count(DISTINCT main_domain) AS u FROM gold.fact_domain GROUP BY 1
    )
    SELECT region, sum(population) AS population, coalesce(sum(u), 0) AS universities,
        round(avg(coalesce(u, 0) * 1e6 / population), 1) AS per_million
    FROM gold.dim_country LEFT JOIN counted ON country_code = code GROUP BY region
"""

# %% by_region: null_for_none
by_region = """
    WITH counted AS (
        SELECT country_code, count(*) AS d, count(DISTINCT main_domain) AS u FROM gold.fact_domain GROUP BY 1
    )
    SELECT region, sum(population) AS population, sum(u) AS universities,
        round(sum(u) * 1e6 / sum(population), 1) AS per_million
    FROM gold.dim_country LEFT JOIN counted ON country_code = code GROUP BY region
"""


# %% subregions: creates_table
subregions = """
    CREATE TABLE silver.subregions AS SELECT code, subregion FROM bronze.countries
"""


# %% namesakes: limit_kept
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1, 2 HAVING count(*) > 1 LIMIT 3
"""


# %% namesakes: name_in_having
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1, 2 HAVING copies > 1
"""


# %% coverage: shared_once
coverage = """
    SELECT code, count(DISTINCT domain) AS domains, count(DISTINCT main_domain) AS universities
    FROM gold.dim_country LEFT JOIN gold.fact_domain ON country_code = code GROUP BY code
"""
