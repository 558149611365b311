# Untested: no container engine has run this file. docs/installing.md says how to make compose.env.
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
    env_file: compose.env
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:18
    restart: unless-stopped
    env_file: compose.env
    environment:
      POSTGRES_USER: toolgate
      # The root secret is to be kept apart from the data.
      TOOLGATE_SECRET: ""
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, toolgate]
      interval: 2s
      retries: 30

volumes:
  database:
