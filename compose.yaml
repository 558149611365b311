# Untested: no container engine has run this file. docs/installing.md says what to put in .env.
services:
  toolgate:
    build: .
    # Reaps what local MCP servers leave behind.
    init: true
    restart: unless-stopped
    # A little longer than TOOLGATE_STOP_GRACE_SECONDS.
    stop_grace_period: 40s
    ports:
      - 127.0.0.1:3000:3000
    env_file: .env
    environment:
      DATABASE_URL: postgresql://toolgate:${POSTGRES_PASSWORD:?Set it in .env, to letters and digits}@postgres/toolgate
      TOOLGATE_SECRET: ${TOOLGATE_SECRET:?Set it in .env, and keep a copy}
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: toolgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, to letters and digits}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, toolgate]
      interval: 2s
      retries: 30

volumes:
  database:
