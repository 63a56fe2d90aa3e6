#!/bin/bash
cd /app
tar --exclude='*.tmp' -czf manual.tar.gz manual
