#!/bin/bash
python3 -I - <<'PY'
import json, tarfile
from pathlib import Path

try:
    with tarfile.open('/app/manual.tar.gz', 'r:gz') as bundle:
        paths = {Path(member.name) for member in bundle if member.isfile()}
except (OSError, EOFError, tarfile.TarError):
    paths = set()
whole = {'install.txt', 'usage.txt'} <= {path.name for path in paths}
checks = {
    'manual.tar.gz holds the pages': whole,
    "paths start with the folder's name": whole and all(path.parts[0] == 'manual' for path in paths),
    'no scratch file is in it': whole and all(path.suffix != '.tmp' for path in paths),
}

tests = [{'name': name, 'status': 'passed' if ok else 'failed'} for name, ok in checks.items()]
Path('/logs/verifier/ctrf.json').write_text(json.dumps({'results': {'tests': tests}}))
Path('/logs/verifier/reward.txt').write_text(str(sum(checks.values()) / len(checks)))
PY
