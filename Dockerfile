# The image behind docker-compose.yml.
FROM python:3.12-slim
RUN pip install --no-cache-dir uv
WORKDIR /workbook
COPY . .
RUN uv sync --locked --no-cache
ENV PATH="/workbook/.venv/bin:$PATH"
CMD ["workbook", "--help"]
