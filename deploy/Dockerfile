# From the project's root: docker build -f deploy/Dockerfile -t isto .
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack

FROM node:24-slim
RUN --mount=from=build,source=/source,target=/source \
    npm install --global /source/isto-discovery-*.tgz \
    && npm cache clean --force \
    && install --directory --owner node --group node --mode 700 /var/lib/isto
ENV ISTO_DATA=/var/lib/isto ISTO_LISTEN=0.0.0.0 ISTO_PORT=8080
# A reverse proxy on the host or in another container connects from one of Docker's default address pools.
ENV ISTO_TRUST_PROXY=172.16.0.0/12,192.168.0.0/16
# With a heap limit, V8 collects garbage sooner. A list of 50,000 entries needs a fifth of this one.
ENV NODE_OPTIONS=--max-old-space-size=1024
USER node
VOLUME /var/lib/isto
EXPOSE 8080
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.ISTO_PORT}/healthz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["isto"]
CMD ["serve"]
