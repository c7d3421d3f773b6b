# The whole stack on one host: nginx, two replicas, a worker, PostgreSQL, Redis and S3.
# Its settings go in deploy/.env. See docs/operate/deployment.md.
name: deskhand

x-deskhand: &deskhand
  image: deskhand
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # The drain, and then a lease in which to close what is left.
  stop_grace_period: 50s
  env_file: [{path: .env, required: false}]
  environment:
    DESKHAND_SECRET_KEY: ${DESKHAND_SECRET_KEY:?Set it in deploy/.env}
    DESKHAND_PUBLIC_URL: ${DESKHAND_PUBLIC_URL:-http://localhost:8000}
    DESKHAND_DATABASE_URL: postgresql://deskhand:${STORE_PASSWORD:?Set it in deploy/.env}@postgres/deskhand
    DESKHAND_REDIS_URL: redis://:${STORE_PASSWORD}@redis
    DESKHAND_S3_BUCKET: deskhand
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: deskhand
    AWS_SECRET_ACCESS_KEY: ${STORE_PASSWORD}
    AWS_DEFAULT_REGION: us-east-1
  volumes:
    - data:/data  # only the built-in sandbox keeps anything here
    - /tmp  # on the disk, because waiting uploads would count as memory in a tmpfs
    - ./packs:/packs:ro
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
    bucket: {condition: service_completed_successfully}

services:
  nginx:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      api: {condition: service_healthy}

  api:
    <<: *deskhand
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [serve, --host, 0.0.0.0, --no-worker]
    deploy: {replicas: 2}

  worker:
    <<: *deskhand
    command: [worker, --host, 0.0.0.0, --port, "8000"]

  # Makes the bucket, once S3 is up.
  bucket:
    <<: *deskhand
    restart: "no"
    depends_on: [s3]
    healthcheck: {disable: true}
    entrypoint: [python, -c]
    command:
      - |
        import boto3, botocore.config
        s3 = boto3.client("s3", config=botocore.config.Config(retries={"mode": "standard", "max_attempts": 20}))
        if "deskhand" not in [each["Name"] for each in s3.list_buckets().get("Buckets", [])]:
            s3.create_bucket(Bucket="deskhand")

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: deskhand
      POSTGRES_PASSWORD: ${STORE_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, deskhand]
      interval: 2s
      retries: 30

  # It needs no disk: SQL has all that matters.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${STORE_PASSWORD}"]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -dir=/data, -s3, -s3.port.iceberg=0, -master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=0]
    environment:
      AWS_ACCESS_KEY_ID: deskhand
      AWS_SECRET_ACCESS_KEY: ${STORE_PASSWORD}
    volumes: ["s3:/data"]

volumes:
  data:
  postgres:
  s3:
