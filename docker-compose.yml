# The other route: PostgreSQL and JupyterLab in containers. docs/setup.md has the steps.
name: etl-workbook

x-workbook: &workbook
  build: .
  init: true
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    WORKBOOK_HOME: /state
    WORKBOOK_DATABASE_URL: postgresql://workbook:${POSTGRES_PASSWORD}@postgres:5432/workbook
  volumes:
    - ./notebooks:/workbook/notebooks
    - state:/state

services:
  postgres:
    image: postgres:17
    # Logical decoding, with a limit on the log that a forgotten replication slot can hold.
    command: ["postgres", "-c", "wal_level=logical", "-c", "max_slot_wal_keep_size=1GB", "-c", "max_replication_slots=50"]
    environment:
      POSTGRES_USER: workbook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD=some-letters-and-digits in a file named .env}
    ports:
      # Not 5432, where another PostgreSQL may already be.
      - "127.0.0.1:${POSTGRES_PUBLISHED_PORT:-5433}:5432"
    volumes:
      - tables:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "workbook"]
      interval: 2s
      timeout: 3s
      retries: 30

  lab:
    <<: *workbook
    # All of the container's own interfaces; the host publishes it on loopback alone, and it asks for its token.
    command: ["workbook", "lab", "--no-browser", "--ip=0.0.0.0", "--port=8888"]
    ports:
      - "127.0.0.1:8888:8888"

  airflow:
    <<: *workbook
    profiles: [airflow]
    # As for lab: published on the host's loopback alone, and behind a login.
    command: ["workbook", "airflow", "--host=0.0.0.0", "--port=8080"]
    ports:
      - "127.0.0.1:8080:8080"
    stop_grace_period: 30s

volumes:
  tables:
  state:
