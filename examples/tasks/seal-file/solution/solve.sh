#!/bin/bash
cd /app
sha256sum notes.txt > notes.txt.sha256
