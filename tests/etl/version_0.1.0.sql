-- A database as version 0.1.0 left it, from pg_dump.
CREATE SCHEMA etl;
CREATE TABLE etl.quarantine (
    table_name text NOT NULL,
    run_id bigint NOT NULL,
    reason text NOT NULL,
    original text NOT NULL,
    digest bytea NOT NULL
);
CREATE TABLE etl.runs (
    id bigint NOT NULL,
    table_name text NOT NULL,
    mode text NOT NULL,
    origin text,
    source text,
    fingerprint text,
    status text DEFAULT 'unfinished'::text NOT NULL,
    error text,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    extracted bigint,
    inserted bigint,
    updated bigint,
    unchanged bigint,
    duplicates bigint,
    quarantined bigint,
    repaired bigint,
    deleted bigint,
    rows_before bigint,
    rows_after bigint,
    CONSTRAINT runs_check CHECK ((extracted = ((((inserted + updated) + unchanged) + duplicates) + quarantined))),
    CONSTRAINT runs_check1 CHECK ((rows_after = ((rows_before + inserted) - deleted)))
);
ALTER TABLE etl.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME etl.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.places (
    code text NOT NULL,
    area double precision
);
COMMENT ON TABLE public.places IS 'Data origin: practice';
CREATE TABLE public.sales (
    item text,
    sold bigint
);
INSERT INTO etl.quarantine VALUES ('public.places', 3, 'code: the key is empty', '{"code": " ", "area": 2.5}', '\xbe643a0eff1e72cde778b4c4d9ef8c2ee46187ab0736b55737f08afe5e250a78');
INSERT INTO etl.quarantine VALUES ('public.places', 3, 'code: the key is empty', '{"code": null, "area": Infinity}', '\xcb51d8586569cef5634e0c03b35a680cd3eca768c723fcbecbad0bed39dbda9c');
INSERT INTO etl.runs OVERRIDING SYSTEM VALUE VALUES (1, 'public.sales', 'append', NULL, 'monday.csv', '5b025014112bd5b96ac75095fe0e5a6d9ba6d429871514c66d15dc3648e882de', 'succeeded', NULL, '2027-01-05 16:00:11.830058+00', '2027-01-05 16:00:12.001944+00', 2, 2, 0, 0, 0, 0, 0, 0, 0, 2);
INSERT INTO etl.runs OVERRIDING SYSTEM VALUE VALUES (2, 'public.sales', 'append', NULL, 'monday.csv', '5b025014112bd5b96ac75095fe0e5a6d9ba6d429871514c66d15dc3648e882de', 'skipped', NULL, '2027-01-05 16:00:12.133463+00', '2027-01-05 16:00:12.145019+00', 0, 0, 0, 0, 0, 0, 0, 0, 2, 2);
INSERT INTO etl.runs OVERRIDING SYSTEM VALUE VALUES (3, 'public.places', 'upsert', 'practice', NULL, NULL, 'succeeded', NULL, '2027-01-05 16:00:12.251018+00', '2027-01-05 16:00:12.316128+00', 3, 1, 0, 0, 0, 2, 0, 0, 0, 1);
INSERT INTO etl.runs OVERRIDING SYSTEM VALUE VALUES (4, 'public.places', 'snapshot', NULL, NULL, NULL, 'failed', 'The source gave no rows, so public.places was left as it was. Check the source and run again.', '2027-01-05 16:00:12.413842+00', '2027-01-05 16:00:12.434566+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO etl.runs OVERRIDING SYSTEM VALUE VALUES (5, 'public.places', 'upsert', NULL, NULL, NULL, 'unfinished', NULL, '2027-01-05 16:00:12.561297+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.places VALUES ('NA', 1.5);
INSERT INTO public.sales VALUES ('tea', 3);
INSERT INTO public.sales VALUES ('rice', 5);
SELECT pg_catalog.setval('etl.runs_id_seq', 5, true);
ALTER TABLE ONLY etl.quarantine
    ADD CONSTRAINT quarantine_pkey PRIMARY KEY (table_name, digest);
ALTER TABLE ONLY etl.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.places
    ADD CONSTRAINT places_pkey PRIMARY KEY (code);
