#!/bin/bash
cd /app
tail -n +2 rolls.csv | cut -d, -f3 | tr '[:upper:]' '[:lower:]' | sort -u > fabrics.list
