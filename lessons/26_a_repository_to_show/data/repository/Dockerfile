FROM python:3.12-slim
WORKDIR /app

# The libraries come first, so that a change to the code does not install them again.
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt && useradd --create-home --uid 1000 runner

# Only these two folders, so .env never enters the image.
COPY pipeline pipeline
COPY --chown=runner warehouse warehouse

USER 1000
CMD ["python", "-m", "pipeline"]
