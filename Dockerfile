# The image behind docker-compose.yml.
FROM python:3.12-slim
# Lesson 17 uses git, and grading uses bubblewrap where the container allows it.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap git && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir uv
WORKDIR /workbook
COPY . .
RUN uv sync --locked --no-cache
ENV PATH="/workbook/.venv/bin:$PATH"
CMD ["workbook", "--help"]
