FROM python:3.12-slim
WORKDIR /app
COPY plantings.csv plantings.csv
