#!/bin/bash
python3 -I - <<'PY'
import json
from pathlib import Path

file = Path('/app/paid.csv')
lines = file.read_text(errors='replace').splitlines() if file.is_file() else []
header = 'id,customer,status,amount'
paid = ['1,bakery,paid,120', '3,garage,paid,310', '6,dentist,paid,205']
checks = {
    'paid.csv holds the paid orders and no others': [line for line in lines if line != header] == paid,
    'the header comes before them': lines == [header, *paid],
}

tests = [{'name': name, 'status': 'passed' if ok else 'failed'} for name, ok in checks.items()]
Path('/logs/verifier/ctrf.json').write_text(json.dumps({'results': {'tests': tests}}))
Path('/logs/verifier/reward.txt').write_text(str(sum(checks.values()) / len(checks)))
PY
