#!/bin/bash
cd /app
tail -n +2 harvest.csv | cut -d, -f1 | tr '[:upper:]' '[:lower:]' | sort -u > fruits.list
