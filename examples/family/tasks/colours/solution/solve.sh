#!/bin/bash
cd /app
tail -n +2 paints.csv | cut -d, -f3 | tr '[:upper:]' '[:lower:]' | sort -u > colours.list
