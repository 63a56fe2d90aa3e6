FROM python:3.12-slim
WORKDIR /app
COPY shipments.csv shipments.csv
