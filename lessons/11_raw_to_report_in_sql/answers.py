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

# %% subregions: creates_table
subregions = """
    CREATE TABLE silver.subregions AS SELECT code, subregion FROM bronze.countries
"""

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

# %% namesakes: count_in_where
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities WHERE count(*) > 1 GROUP BY 1, 2
"""

# %% namesakes: pairs_only
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1, 2 HAVING count(*) = 2
"""

# %% namesakes: limit_kept
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1, 2 HAVING count(*) > 1 LIMIT 3
"""

# %% namesakes: name_in_having
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1, 2 HAVING copies > 1
"""

# %% downloads: right
downloads = """
    CREATE TABLE gold.fact_download (
        day date NOT NULL, downloads int NOT NULL, country_code text NOT NULL, UNIQUE (day, country_code),
        CHECK (downloads > -1), FOREIGN KEY (country_code) REFERENCES gold.dim_country (code)
    );
"""

# %% downloads: key_too_narrow
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text REFERENCES gold.dim_country, day date,
        downloads integer NOT NULL CHECK (downloads >= 0), PRIMARY KEY (country_code)
    )
"""

# %% downloads: zero_refused
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text REFERENCES gold.dim_country, day date,
        downloads integer NOT NULL CHECK (downloads > 0), PRIMARY KEY (country_code, day)
    )
"""

# %% downloads: grain_not_kept
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text REFERENCES gold.dim_country, day date,
        downloads integer NOT NULL CHECK (downloads >= 0), PRIMARY KEY (country_code, day, downloads)
    )
"""

# %% downloads: no_foreign_key
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text, day date,
        downloads integer NOT NULL CHECK (downloads >= 0), PRIMARY KEY (country_code, day)
    )
"""

# %% downloads: negative_allowed
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text REFERENCES gold.dim_country, day date,
        downloads integer NOT NULL, PRIMARY KEY (country_code, day)
    )
"""

# %% downloads: null_allowed
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text REFERENCES gold.dim_country, day date,
        downloads integer CHECK (downloads >= 0), PRIMARY KEY (country_code, day)
    )
"""

# %% same_signups: right
same_signups = """
    SELECT * FROM silver.signups AS s FULL JOIN gold.fact_signup AS f USING (main_domain, day)
    WHERE s.students IS DISTINCT FROM f.students
"""

# %% same_signups: false_alarm
same_signups = """
    SELECT count(*) FROM (SELECT main_domain, day, students FROM silver.signups
    EXCEPT SELECT main_domain, day, students FROM gold.fact_signup) AS lost
"""

# %% same_signups: numbers_ignored
same_signups = """
    SELECT main_domain, day FROM silver.signups
    EXCEPT SELECT main_domain, day FROM gold.fact_signup
"""

# %% same_signups: totals_only
same_signups = """
    SELECT sum(students) FROM silver.signups
    EXCEPT SELECT sum(students) FROM gold.fact_signup
"""

# %% same_signups: one_way
same_signups = """
    SELECT main_domain, day, students FROM silver.signups
    EXCEPT SELECT main_domain, day, students FROM gold.fact_signup
"""

# %% same_signups: one_way
same_signups = """
    SELECT main_domain, day, students FROM silver.signups
    EXCEPT SELECT main_domain, day, students FROM gold.fact_signup
    UNION ALL
    SELECT main_domain, day, students FROM gold.fact_signup
    EXCEPT SELECT main_domain, day, students FROM silver.signups
"""

# %% same_signups: finds_nothing
same_signups = """
    SELECT 1 WHERE false
"""

# %% same_signups: null_compared
same_signups = """
    SELECT * FROM silver.signups AS s FULL JOIN gold.fact_signup AS f USING (main_domain, day)
    WHERE s.students <> f.students
"""

# %% cost: right
cost = """
    SELECT country_code, sum(pounds) AS pounds, sum(students) AS students,
        CASE WHEN sum(students) > 0 THEN round(sum(pounds)::numeric / sum(students), 2) END AS per_student
    FROM (
        SELECT country_code, pounds, 0 AS students FROM gold.fact_advert
        UNION ALL SELECT country_code, 0, students FROM gold.fact_signup
    ) AS together WHERE country_code IN (SELECT country_code FROM gold.fact_advert) GROUP BY 1
"""

# %% cost: fan_out
cost = """
    SELECT country_code, sum(pounds) AS pounds, coalesce(sum(students), 0) AS students,
        round(sum(pounds) * 1.0 / NULLIF(sum(students), 0), 2) AS per_student
    FROM gold.fact_advert LEFT JOIN gold.fact_signup USING (country_code) GROUP BY 1
"""

# %% cost: fan_out
cost = """
    SELECT country_code, sum(pounds) AS pounds, coalesce(sum(students), 0) AS students,
        round(sum(pounds) * 1.0 / NULLIF(sum(students), 0), 2) AS per_student
    FROM gold.fact_advert LEFT JOIN gold.fact_signup USING (country_code, day) GROUP BY 1
"""

# %% cost: equal_days_once
cost = """
    SELECT country_code, sum(DISTINCT pounds) AS pounds, coalesce(sum(DISTINCT students), 0) AS students,
        round(sum(DISTINCT pounds) * 1.0 / NULLIF(sum(DISTINCT students), 0), 2) AS per_student
    FROM gold.fact_advert LEFT JOIN gold.fact_signup USING (country_code) GROUP BY 1
"""

# %% cost: days_lost
cost = """
    WITH daily AS (SELECT country_code, day, sum(students) AS students FROM gold.fact_signup GROUP BY 1, 2)
    SELECT country_code, sum(pounds) AS pounds, coalesce(sum(students), 0) AS students,
        round(sum(pounds) * 1.0 / NULLIF(sum(students), 0), 2) AS per_student
    FROM gold.fact_advert LEFT JOIN daily USING (country_code, day) GROUP BY 1
"""

# %% cost: countries_lost
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, coalesce(students, 0) AS students,
        round(pounds * 1.0 / NULLIF(students, 0), 2) AS per_student
    FROM spent JOIN gained USING (country_code)
"""

# %% cost: null_for_none
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, students,
        round(pounds * 1.0 / NULLIF(students, 0), 2) AS per_student
    FROM spent LEFT JOIN gained USING (country_code)
"""

# %% cost: divides_by_zero
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, coalesce(students, 0) AS students,
        round(pounds * 1.0 / students, 2) AS per_student
    FROM spent LEFT JOIN gained USING (country_code)
"""

# %% cost: float_rounded
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, coalesce(students, 0) AS students,
        round(pounds::float / NULLIF(students, 0), 2) AS per_student
    FROM spent LEFT JOIN gained USING (country_code)
"""

# %% cost: remainder_dropped
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, coalesce(students, 0) AS students,
        round(pounds / NULLIF(students, 0), 2) AS per_student
    FROM spent LEFT JOIN gained USING (country_code)
"""


# %% subregions: empty_dropped
subregions = """
    SELECT DISTINCT ON (code) code, NULLIF(subregion, '') AS subregion
    FROM bronze.countries WHERE subregion <> '' ORDER BY code, load_number DESC
"""


# %% subregions: order_differs
subregions = """
    SELECT DISTINCT ON (code) code, NULLIF(subregion, '') AS subregion
    FROM bronze.countries ORDER BY load_number DESC
"""


# %% namesakes: grouping_refused
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1 HAVING count(*) > 1
"""


# %% namesakes: twice_missed
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities GROUP BY 1, 2 HAVING count(*) > 2
"""


# %% namesakes: domain_grouped
namesakes = """
    SELECT name, country_code, count(*) AS copies FROM silver.universities
    GROUP BY 1, 2, main_domain HAVING count(*) > 1
"""


# %% downloads: two_keys
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text REFERENCES gold.dim_country, day date PRIMARY KEY,
        downloads integer NOT NULL CHECK (downloads >= 0), PRIMARY KEY (country_code, day)
    )
"""


# %% downloads: no_schema
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text REFERENCES dim_country, day date,
        downloads integer NOT NULL CHECK (downloads >= 0), PRIMARY KEY (country_code, day)
    )
"""


# %% downloads: grain_not_kept
downloads = """
    CREATE TABLE gold.fact_download (
        country_code text REFERENCES gold.dim_country, day date,
        downloads integer NOT NULL CHECK (downloads >= 0)
    )
"""


# %% same_signups: partners_only
same_signups = """
    SELECT * FROM silver.signups AS s JOIN gold.fact_signup AS f USING (main_domain, day)
    WHERE s.students IS DISTINCT FROM f.students
"""


# %% same_signups: zero_for_missing
same_signups = """
    SELECT * FROM silver.signups AS s FULL JOIN gold.fact_signup AS f USING (main_domain, day)
    WHERE coalesce(s.students, 0) <> coalesce(f.students, 0)
"""


# %% same_signups: all_columns
same_signups = """
    SELECT * FROM silver.signups EXCEPT SELECT * FROM gold.fact_signup
"""


# %% cost: no_adverts_kept
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, coalesce(students, 0) AS students,
        round(pounds * 1.0 / NULLIF(students, 0), 2) AS per_student
    FROM spent FULL JOIN gained USING (country_code)
"""


# %% cost: places
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, coalesce(students, 0) AS students,
        round(pounds * 1.0 / NULLIF(students, 0)) AS per_student
    FROM spent LEFT JOIN gained USING (country_code)
"""


# %% cost: upside_down
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, coalesce(students, 0) AS students,
        round(coalesce(students, 0) * 1.0 / pounds, 2) AS per_student
    FROM spent LEFT JOIN gained USING (country_code)
"""


# %% cost: zero_for_null
cost = """
    WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY 1),
    gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY 1)
    SELECT country_code, pounds, coalesce(students, 0) AS students,
        coalesce(round(pounds * 1.0 / NULLIF(students, 0), 2), 0) AS per_student
    FROM spent LEFT JOIN gained USING (country_code)
"""


# %% subregions: wrong
subregions = (
    """SELECT DISTINCT ON (code) code, NULLIF(subregion, '') FROM bronze.countries ORDER BY code, load_number DESC"""
)


# %% same_signups: one_way
same_signups = """
    SELECT main_domain, day, students FROM silver.signups
    EXCEPT SELECT main_domain, day, students FROM gold.fact_signup
    UNION ALL SELECT main_domain, day, students FROM gold.fact_signup
    EXCEPT SELECT main_domain, day, students FROM silver.signups
"""


# %% cost: right
cost = """
    SELECT *, CASE WHEN students > 0 THEN round(pounds::numeric / students, 2) END AS per_student
    FROM (SELECT country_code, sum(pounds) AS pounds,
    (SELECT coalesce(sum(students), 0) FROM gold.fact_signup f WHERE f.country_code = a.country_code) AS students
    FROM gold.fact_advert a GROUP BY country_code) t
"""
