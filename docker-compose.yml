# export DRYPOOL_TOKEN=$(openssl rand -hex 16)
# docker compose up --detach --wait                        the server; its dashboard is at http://127.0.0.1:4680/_drypool/
# docker compose run --rm client aws eks list-clusters     a client in a container of its own

x-token: &token
  DRYPOOL_TOKEN: ${DRYPOOL_TOKEN:?choose a token for the control API, such as the output of openssl rand -hex 16}

services:
  drypool:
    build:
      context: .
      target: server
    image: drypool
    environment:
      <<: *token
      DRYPOOL_HOSTNAME: drypool
    ports:
      - 127.0.0.1:4680:4680
    volumes:
      - state:/var/lib/drypool
    read_only: true
    cap_drop: [ALL]
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:4680/_drypool/health"]
      interval: 2s
      timeout: 3s
      retries: 10

  # It shares no volume with the server: `drypool exec` fetches the environment and the CA from DRYPOOL_URL.
  client:
    build:
      context: .
      target: client
    profiles: [client]
    depends_on:
      drypool:
        condition: service_healthy
    environment:
      <<: *token
      DRYPOOL_URL: http://drypool:4680
    command: [aws, eks, list-clusters]

volumes:
  state:
