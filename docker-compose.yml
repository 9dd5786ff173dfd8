# See docs/deployment.md. Start with: docker compose up --build --detach --scale enrichment=4

x-wythe: &wythe
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s # a job that is publishing may finish
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    SPECKLE_URL: ${SPECKLE_URL:?Set it in .env}
    SPECKLE_TOKEN: ${SPECKLE_TOKEN:?Set it in .env}
    WYTHE_SECRET_KEY: ${WYTHE_SECRET_KEY:?Set it in .env}
    WYTHE_DATABASE_URL: postgresql://wythe:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/wythe
    WYTHE_BROKER_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
    # A proxy on the host arrives from Docker's own networks, and is believed about who is calling.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, wythe, health]
    interval: 30s
    timeout: 20s
    start_period: 30s
  logging: &logging
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

services:
  api:
    <<: *wythe
    command: [wythe, serve, --host, 0.0.0.0, --port, "8000", --no-scheduler]
    ports: ["127.0.0.1:${PORT:-8000}:8000"] # for your HTTPS proxy only

  enrichment:
    <<: *wythe
    command: [wythe, worker, --queue, enrichment]
    mem_limit: ${ENRICHMENT_MEMORY:-4g}

  training:
    <<: *wythe
    command: [wythe, worker, --queue, training]
    mem_limit: ${TRAINING_MEMORY:-8g}
    cpu_shares: 64 # on a full machine, commits go first

  scheduler:
    <<: *wythe
    command: [wythe, scheduler]

  migrate:
    <<: *wythe
    command: [wythe, migrate]
    restart: "no"
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: wythe
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wythe]
      interval: 5s
      retries: 20
    logging: *logging

  redis:
    image: redis:7
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?Set it in .env}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 5s
      retries: 20
    logging: *logging

volumes:
  postgres:
  redis:
