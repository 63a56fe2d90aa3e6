#!/bin/bash
cd /app
tail -n +2 silos.csv | cut -d, -f2 | tr '[:upper:]' '[:lower:]' | sort -u > grains.list
