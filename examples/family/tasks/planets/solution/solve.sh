#!/bin/bash
cd /app
tail -n +2 observations.csv | cut -d, -f3 | tr '[:upper:]' '[:lower:]' | sort -u > planets.list
