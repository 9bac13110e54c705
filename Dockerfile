# The image behind docker-compose.yml.
FROM python:3.12-slim
# Lesson 17 uses git.
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir uv
WORKDIR /workbook
COPY . .
RUN uv sync --locked --no-cache
ENV PATH="/workbook/.venv/bin:$PATH"
CMD ["workbook", "--help"]
