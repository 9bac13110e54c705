WITH newest AS (
    SELECT body FROM {{ source('raw', 'answers') }} ORDER BY answer_id DESC LIMIT 1
),

records AS (
    SELECT
        lower(record -> 'domains' ->> 0) AS main_domain,
        trim(record ->> 'name') AS name,
        record ->> 'country' AS country
    FROM newest, jsonb_array_elements(body) AS record
)

-- Where two records share a domain, the same one must win in every run, or the history would show a change.
SELECT DISTINCT ON (main_domain) main_domain, name, country
FROM records
WHERE main_domain <> ''
ORDER BY main_domain, name, country
