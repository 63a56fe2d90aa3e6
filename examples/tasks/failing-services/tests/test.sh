#!/bin/bash
python3 -I - <<'PY'
import json
from pathlib import Path

file = Path('/app/services.txt')
lines = file.read_text(errors='replace').splitlines() if file.is_file() else []
named = set(lines) == {'gateway', 'mailer', 'payments'}
checks = {
    'services.txt names the services that failed, one per line': named,
    'the list is sorted and has no repeats': named and lines == sorted(set(lines)),
}

tests = [{'name': name, 'status': 'passed' if ok else 'failed'} for name, ok in checks.items()]
Path('/logs/verifier/ctrf.json').write_text(json.dumps({'results': {'tests': tests}}))
Path('/logs/verifier/reward.txt').write_text(str(sum(checks.values()) / len(checks)))
PY
