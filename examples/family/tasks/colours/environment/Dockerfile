FROM python:3.12-slim
WORKDIR /app
COPY paints.csv paints.csv
