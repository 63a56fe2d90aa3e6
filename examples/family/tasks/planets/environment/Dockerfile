FROM python:3.12-slim
WORKDIR /app
COPY observations.csv observations.csv
