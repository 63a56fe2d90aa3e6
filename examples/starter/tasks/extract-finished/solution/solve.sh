#!/bin/bash
cd /app
grep '^DONE' list.txt > finished.txt
