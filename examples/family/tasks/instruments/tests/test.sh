#!/bin/bash
python3 -I - <<'PY'
import json
from pathlib import Path

file = Path('/app/instruments.list')
lines = file.read_text(errors='replace').splitlines() if file.is_file() else []
lower = [line.lower() for line in lines]
found = set(lower) - {'instrument'} == {'cello', 'harp', 'oboe', 'viola'}
checks = {
    "the list is where the form builder looks, with the column's values": found,
    'the header is left out': found and 'instrument' not in lower,
    'it is in lower case': found and lines == lower,
    'it is sorted and has no repeats': found and lower == sorted(set(lower)),
}

tests = [{'name': name, 'status': 'passed' if ok else 'failed'} for name, ok in checks.items()]
Path('/logs/verifier/ctrf.json').write_text(json.dumps({'results': {'tests': tests}}))
Path('/logs/verifier/reward.txt').write_text(str(sum(checks.values()) / len(checks)))
PY
