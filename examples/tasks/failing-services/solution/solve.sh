#!/bin/bash
cd /app
grep ' ERROR ' service.log | cut -d' ' -f3 | sort -u > services.txt
