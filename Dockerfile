# The worker. docker-compose.yml builds and runs it.
FROM node:20.20.2-bookworm-slim AS build
WORKDIR /opt/skillfit
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:20.20.2-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git git-lfs \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/skillfit/package.json /opt/skillfit/
COPY --from=build /opt/skillfit/node_modules /opt/skillfit/node_modules
COPY --from=build /opt/skillfit/dist /opt/skillfit/dist
RUN ln -s /opt/skillfit/dist/client/cli.js /usr/local/bin/skillfit
ENV SKILLFIT_HOME=/var/lib/skillfit/home SKILLFIT_CACHE=/var/lib/skillfit/cache
WORKDIR /var/lib/skillfit
ENTRYPOINT ["skillfit"]
CMD ["worker"]
