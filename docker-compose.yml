# echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
# docker compose run --rm bellows init --repo OWNER/NAME --listen 0.0.0.0:4400
# docker compose up -d

services:
  bellows:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      BELLOWS_DATABASE_URL: postgres://bellows:${POSTGRES_PASSWORD:?set it in .env, in letters and digits}@postgres/bellows
    ports:
      - 127.0.0.1:4400:4400
    volumes:
      - bellows:/home/bellows
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 1m

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: bellows
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, in letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bellows]
      interval: 5s
      retries: 12

volumes:
  bellows:
  postgres:
