#!/bin/bash
cd /app
tail -n +2 translations.csv | cut -d, -f1 | tr '[:upper:]' '[:lower:]' | sort -u > languages.list
