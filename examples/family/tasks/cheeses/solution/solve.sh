#!/bin/bash
cd /app
tail -n +2 deliveries.csv | cut -d, -f2 | tr '[:upper:]' '[:lower:]' | sort -u > cheeses.list
