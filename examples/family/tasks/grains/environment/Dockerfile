FROM python:3.12-slim
WORKDIR /app
COPY silos.csv silos.csv
