#!/bin/bash
python3 -I - <<'PY'
import json
from pathlib import Path

file = Path('/app/open.txt')
lines = file.read_text(errors='replace').splitlines() if file.is_file() else []
checks = {'open.txt holds the number of open items and nothing else': ' '.join(lines).split() == ['3']}

tests = [{'name': name, 'status': 'passed' if ok else 'failed'} for name, ok in checks.items()]
Path('/logs/verifier/ctrf.json').write_text(json.dumps({'results': {'tests': tests}}))
Path('/logs/verifier/reward.txt').write_text(str(sum(checks.values()) / len(checks)))
PY
