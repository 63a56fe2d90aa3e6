#!/bin/bash
cd /app
tail -n +2 rentals.csv | cut -d, -f2 | tr '[:upper:]' '[:lower:]' | sort -u > instruments.list
