#!/bin/bash
cd /app
grep -c ' ERROR ' service.log > failures.txt
