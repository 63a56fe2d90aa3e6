#!/bin/bash
cd /app
tail -n +2 plantings.csv | cut -d, -f3 | tr '[:upper:]' '[:lower:]' | sort -u > trees.list
