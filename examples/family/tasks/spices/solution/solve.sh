#!/bin/bash
cd /app
tail -n +2 pantry.csv | cut -d, -f1 | tr '[:upper:]' '[:lower:]' | sort -u > spices.list
