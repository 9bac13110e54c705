SELECT
    kind,
    count(*) AS universities,
    round(100 * count(*) / sum(count(*)) OVER ()) AS percent
FROM {{ ref('universities') }}
GROUP BY kind
