FROM python:3.12-slim
WORKDIR /app
COPY orders.csv orders.csv
