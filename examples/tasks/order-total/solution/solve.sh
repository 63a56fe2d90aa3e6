#!/bin/bash
cd /app
awk -F, 'NR > 1 { total += $4 } END { print total }' orders.csv > total.txt
