#!/bin/bash
cd /app
tail -n +2 stock.csv | cut -d, -f2 | tr '[:upper:]' '[:lower:]' | sort -u > metals.list
