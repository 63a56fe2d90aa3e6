#!/bin/bash
python3 -I - <<'PY'
import json
from pathlib import Path

file = Path('/app/failures.txt')
lines = file.read_text(errors='replace').splitlines() if file.is_file() else []
checks = {'failures.txt holds the number of failures and nothing else': ' '.join(lines).split() == ['4']}

tests = [{'name': name, 'status': 'passed' if ok else 'failed'} for name, ok in checks.items()]
Path('/logs/verifier/ctrf.json').write_text(json.dumps({'results': {'tests': tests}}))
Path('/logs/verifier/reward.txt').write_text(str(sum(checks.values()) / len(checks)))
PY
