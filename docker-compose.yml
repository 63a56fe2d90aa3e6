# Temporal on PostgreSQL, its Web UI, an S3 store and one worker. See docs/compose.md.
name: skillfit

x-store-keys: &store-keys
  AWS_ACCESS_KEY_ID: skillfit
  AWS_SECRET_ACCESS_KEY: ${SKILLFIT_STORE_SECRET:?put a secret of your own in .env, as docs/compose.md shows}

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &database-password temporal # No port is published.
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that fills a new volume answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 5s
      retries: 30

  temporal-schema:
    image: &admin-tools temporalio/admin-tools:1.30.1
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *database-password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *database-password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/skillfit.yaml
    configs:
      - source: temporal
        target: /etc/temporal/config/dynamicconfig/skillfit.yaml
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      test: [CMD, nc, -z, localhost, '7233']
      interval: 5s
      retries: 30

  temporal-namespace:
    image: *admin-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        for attempt in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 720h || sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      - 127.0.0.1:8233:8080
    healthcheck:
      test: [CMD, nc, -z, localhost, '8080']
      interval: 5s
      retries: 30

  store:
    image: &seaweedfs chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command:
      - server
      - -dir=/data
      - -ip=store
      - -ip.bind=0.0.0.0
      - -s3
      - -volume.max=0
      - -master.volumeSizeLimitMB=1024
      - -master.volumePreallocate=false
    environment: *store-keys
    volumes:
      - store:/data
    ports:
      - 127.0.0.1:8333:8333
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8333/healthz']
      interval: 5s
      retries: 30

  store-bucket:
    image: *seaweedfs
    depends_on:
      store: { condition: service_healthy }
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        ask() { echo "$$1" | weed shell -master=store:9333; }
        exists() { ask s3.bucket.list | grep -qw skillfit; }
        exists || ask 's3.bucket.create -name skillfit'
        exists

  worker:
    build: .
    restart: unless-stopped
    init: true
    depends_on:
      temporal-namespace: { condition: service_completed_successfully }
      store-bucket: { condition: service_completed_successfully }
    command: [worker, --log-format, json, --metrics, '127.0.0.1:9464']
    # A model's address then means the same to the worker as to your own commands, on loopback too.
    network_mode: host
    env_file:
      - { path: .env, required: false }
    environment:
      <<: *store-keys
      AWS_ENDPOINT_URL: http://127.0.0.1:8333
      SKILLFIT_STORE: s3://skillfit/store
      TEMPORAL_ADDRESS: 127.0.0.1:7233
      DOCKER_HOST: unix:///var/run/docker.sock
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
      - worker:/var/lib/skillfit
    # Longer than the 60 s for which a worker drains.
    stop_grace_period: 90s
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/metrics').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 15s
      start_period: 30s

configs:
  temporal:
    content: '{}' # Temporal's dynamic settings: all at their defaults.

volumes:
  postgres:
  store:
  worker:
