#!/bin/bash
cd /app
tail -n +2 shipments.csv | cut -d, -f2 | tr '[:upper:]' '[:lower:]' | sort -u > cities.list
