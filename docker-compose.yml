# The whole system on one machine; docs/deploying.md is the manual. Every port is on loopback.
name: ninefold

x-settings: &settings
  DATABASE_URL: postgres://ninefold:${NINEFOLD_PASSWORD:-ninefold-local}@postgres:5432/ninefold
  AMQP_URL: amqp://ninefold:${NINEFOLD_PASSWORD:-ninefold-local}@rabbitmq:5672
  NINEFOLD_WORK_URL: s3://ninefold/work
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: ninefold
  AWS_SECRET_ACCESS_KEY: ${NINEFOLD_PASSWORD:-ninefold-local}
  AWS_EC2_METADATA_DISABLED: "true"

x-ninefold: &ninefold
  image: ninefold:0.2.0
  # `migrate` builds it, and it must never be a stranger's image of the same name.
  pull_policy: never
  environment: *settings
  read_only: true
  cap_drop: [ALL]

x-worker: &worker
  <<: *ninefold
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    check: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9464/readyz"]
    interval: 10s
    start_period: 30s

services:
  postgres:
    image: postgres:18.1
    restart: unless-stopped
    environment:
      POSTGRES_USER: ninefold
      POSTGRES_PASSWORD: ${NINEFOLD_PASSWORD:-ninefold-local}
    shm_size: 256mb
    volumes: [postgres:/var/lib/postgresql]
    ports: ["127.0.0.1:15432:5432"]
    healthcheck:
      # Over TCP, which the server that sets up a new volume does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ninefold]
      interval: 5s
      start_period: 30s

  rabbitmq:
    image: rabbitmq:4.2.5
    restart: unless-stopped
    # Its data is filed under its host name.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: ninefold
      RABBITMQ_DEFAULT_PASS: ${NINEFOLD_PASSWORD:-ninefold-local}
    volumes: [rabbitmq:/var/lib/rabbitmq]
    healthcheck:
      # Its own tools, run as root too early, would leave a cookie that the server cannot read.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 5s
      start_period: 60s

  # SeaweedFS opens a gRPC port that asks for no password wherever it opens its S3 port. So it keeps to loopback, in this
  # container's network, and this passes on the S3 port alone.
  s3:
    image: alpine/socat:1.8.0.3
    restart: unless-stopped
    command: ["TCP-LISTEN:8333,fork,reuseaddr,nodelay,backlog=1024", "TCP:127.0.0.1:8334,nodelay"]
    read_only: true
    cap_drop: [ALL]
    ports: ["127.0.0.1:18333:8333"]

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    network_mode: service:s3
    environment:
      AWS_ACCESS_KEY_ID: ninefold
      AWS_SECRET_ACCESS_KEY: ${NINEFOLD_PASSWORD:-ninefold-local}
    command: [server, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3, -s3.ip.bind=127.0.0.1, -s3.port=8334,
              -s3.port.iceberg=0, -master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=1000]
    volumes: [s3:/data]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

  migrate:
    <<: *ninefold
    build: { context: ., target: cpu }
    pull_policy: build
    command: [migrate]
    environment:
      <<: *settings
      NINEFOLD_READER_PASSWORD: ${NINEFOLD_READER_PASSWORD:-ninefold-reader}
    depends_on:
      postgres: { condition: service_healthy }

  # Checks every server. Its first write also makes SeaweedFS create the bucket.
  check:
    <<: *ninefold
    command: [doctor]
    depends_on:
      migrate: { condition: service_completed_successfully }
      rabbitmq: { condition: service_healthy }
      seaweedfs: { condition: service_healthy }

  ingest:
    <<: *worker
    command: [worker, ingest, --listen, "0.0.0.0:9464"]

  perception:
    <<: *worker
    command: [worker, perception, --listen, "0.0.0.0:9464", --device, cpu]

  perception-gpu:
    <<: *worker
    profiles: [gpu]
    image: ninefold:0.2.0-cuda
    build: { context: ., target: cuda }
    pull_policy: build
    command: [worker, perception, --listen, "0.0.0.0:9464", --device, cuda]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  solver:
    <<: *worker
    command: [worker, solver, --listen, "0.0.0.0:9464"]

  coordinator:
    <<: *worker
    command: [worker, coordinator, --listen, "0.0.0.0:9464"]

  # docker compose run --rm -v "$PWD/examples:/photos:ro" ninefold submit /photos --name first --wait
  ninefold:
    <<: *ninefold
    profiles: [client]
    command: [status]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: [./deploy/prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${NINEFOLD_PASSWORD:-ninefold-local}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/ninefold/dashboards/pipeline.json
      PROMETHEUS_URL: http://prometheus:9090
      POSTGRES_ADDRESS: postgres:5432
      POSTGRES_DATABASE: ninefold
      POSTGRES_SSLMODE: disable
      NINEFOLD_READER_PASSWORD: ${NINEFOLD_READER_PASSWORD:-ninefold-reader}
    volumes:
      - ./dashboards/provisioning:/etc/grafana/provisioning:ro
      - ./dashboards:/etc/ninefold/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    depends_on:
      prometheus: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 30s

volumes:
  postgres:
  rabbitmq:
  s3:
  prometheus:
  grafana:
