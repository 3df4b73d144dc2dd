# From the repository's root: docker build -f deploy/Dockerfile -t bellows .

FROM rust:1.100-trixie AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked -p bellows

FROM node:26-trixie-slim
# Add here whatever your repositories' `setup` and `verify` need.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        bubblewrap build-essential ca-certificates curl git git-lfs postgresql python3 tini \
    && rm -rf /var/lib/apt/lists/*

COPY .node-version /opt/agents/
COPY scripts/install-agents scripts/install-npm /opt/agents/scripts/
RUN /opt/agents/scripts/install-agents && npm cache clean --force
ENV PATH=/opt/agents/.tools/node_modules/.bin:$PATH

COPY --from=build /src/target/release/bellows /usr/local/bin/
RUN useradd --create-home --uid 10001 bellows
USER 10001
WORKDIR /home/bellows
# Settings, secrets, data and the CLIs' logins.
VOLUME /home/bellows

EXPOSE 4400
# By the container's own name, so that a `listen` on loopback shows as unhealthy.
HEALTHCHECK --interval=15s --start-period=30s \
    CMD ["sh", "-c", "curl -fsS --noproxy '*' http://$(uname -n):4400/readyz"]
ENTRYPOINT ["tini", "--", "bellows"]
CMD ["serve"]
