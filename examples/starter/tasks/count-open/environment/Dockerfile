FROM python:3.12-slim
WORKDIR /app
COPY list.txt list.txt
