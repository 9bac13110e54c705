-- A few records have no domain, or share one. If over 5% are lost, the API has probably renamed a field.
WITH newest AS (
    SELECT jsonb_array_length(body) AS records FROM {{ source('raw', 'answers') }} ORDER BY answer_id DESC LIMIT 1
)

SELECT records FROM newest
WHERE (SELECT count(*) FROM {{ ref('stg_universities') }}) < 0.95 * records
