#!/bin/bash
cd /app
tail -n +2 loans.csv | cut -d, -f1 | tr '[:upper:]' '[:lower:]' | sort -u > tools.list
