#!/bin/bash
python3 -I - <<'PY'
import json
from pathlib import Path

file = Path('/app/finished.txt')
lines = file.read_text(errors='replace').splitlines() if file.is_file() else []
finished = ['DONE order seeds', 'DONE bleed the radiators']
checks = {
    'finished.txt has one line for each finished item': len(lines) == 2 and all(
        item[5:] in line for item, line in zip(finished, lines)
    ),
    'the lines are whole': lines == finished,
}

tests = [{'name': name, 'status': 'passed' if ok else 'failed'} for name, ok in checks.items()]
Path('/logs/verifier/ctrf.json').write_text(json.dumps({'results': {'tests': tests}}))
Path('/logs/verifier/reward.txt').write_text(str(sum(checks.values()) / len(checks)))
PY
