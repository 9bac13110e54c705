SELECT
    main_domain,
    name,
    country,
    CASE
        WHEN main_domain LIKE '%.edu' THEN 'edu'
        WHEN main_domain LIKE '%.edu.__' OR main_domain LIKE '%.ac.__' THEN 'academic'
        ELSE 'other'
    END AS kind
FROM {{ ref('stg_universities') }}
