#!/bin/bash
python3 -I - <<'PY'
import json, subprocess
from pathlib import Path

file = Path('/app/notes.txt.sha256')
lines = file.read_text(errors='replace').splitlines() if file.is_file() else []
digest = '1d3328c68042edc2b426fc8fddac087f9ce310db80268b184c2505cc3af58149'
sealed = digest in ' '.join(lines)
check = ['sha256sum', '--status', '-c', file]
checks = {
    'notes.txt.sha256 holds the checksum of notes.txt': sealed,
    'sha256sum -c accepts it': sealed and subprocess.run(check, cwd='/app').returncode == 0,
}

tests = [{'name': name, 'status': 'passed' if ok else 'failed'} for name, ok in checks.items()]
Path('/logs/verifier/ctrf.json').write_text(json.dumps({'results': {'tests': tests}}))
Path('/logs/verifier/reward.txt').write_text(str(sum(checks.values()) / len(checks)))
PY
