#!/bin/bash
cd /app
tail -n +2 sightings.csv | cut -d, -f3 | tr '[:upper:]' '[:lower:]' | sort -u > birds.list
