# A public site on Celery, Redis and PostgreSQL. docs/deployment.md says what to put in .env and deploy/tls/.
name: nmrsite

x-service: &service
  restart: unless-stopped
  logging: {driver: local}  # which rotates; Docker's default lets a log fill the disk

x-nmrsite: &nmrsite
  <<: *service
  build: .
  init: true
  env_file: .env  # any other setting, such as NMRSITE_REQUIRE_LOGIN
  environment:
    DATABASE_URL: postgresql://nmrsite:${POSTGRES_PASSWORD:?set it in .env}@database/nmrsite
    NMRSITE_BROKER_URL: redis://broker/0
    NMRSITE_DISPATCH: celery
    NMRSITE_HOSTS: ${NMRSITE_HOSTS:?set it in .env}
    NMRSITE_HTTPS: "1"
    NMRSITE_SECRET_KEY: ${NMRSITE_SECRET_KEY:?set it in .env}

services:
  proxy:
    <<: *service
    image: nginx:1.28
    ports: ["80:80", "443:443"]
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./deploy/tls:/etc/nginx/tls:ro
    depends_on:
      web: {condition: service_started, restart: true}

  web:
    <<: *nmrsite
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s
    depends_on:
      database: {condition: service_healthy}

  worker:
    <<: *nmrsite
    command: [celery, -A, nmrsite, worker]
    stop_grace_period: 1m
    depends_on: [web, broker]

  database:
    <<: *service
    image: postgres:15
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: nmrsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nmrsite]
      interval: 2s
      retries: 30

  broker:
    <<: *service
    image: redis:7.0
    command: [redis-server, --save, ""]  # the queue is in the database

volumes:
  database:
