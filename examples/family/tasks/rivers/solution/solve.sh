#!/bin/bash
cd /app
tail -n +2 gauges.csv | cut -d, -f2 | tr '[:upper:]' '[:lower:]' | sort -u > rivers.list
