#!/bin/bash
cd /app
grep -c '^TODO' list.txt > open.txt
