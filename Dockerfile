# One image for the web server and the Celery workers. See docs/deployment.md.
FROM python:3.11-slim-bookworm

COPY . /src
RUN pip install --no-cache-dir '/src[celery,postgres]' \
    && useradd --create-home --uid 1000 nmrsite \
    && install -d -o nmrsite -m 700 /data

USER nmrsite
WORKDIR /data
ENV NMRSITE_HOME=/data
VOLUME /data
EXPOSE 8000

# 64 threads may wait for searches (NMRSITE_MAX_WAITING); 16 stay free.
CMD ["sh", "-c", "nmrsite prepare && exec gunicorn nmrsite.wsgi --bind 0.0.0.0:8000 --threads 80"]
