#!/bin/bash
cd /app
tail -n +2 bookings.csv | cut -d, -f1 | tr '[:upper:]' '[:lower:]' | sort -u > sports.list
