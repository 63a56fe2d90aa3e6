#!/bin/bash
cd /app
awk -F, 'NR == 1 || $3 == "paid"' orders.csv > paid.csv
