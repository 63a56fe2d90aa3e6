FROM python:3.12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl git jq nodejs npm \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /workspace
