FROM python:3.12-slim
WORKDIR /app
COPY bookings.csv bookings.csv
