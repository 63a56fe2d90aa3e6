# Builds a Python that holds the OpenHands SDK, and needs nothing of an image but glibc 2.17.
# Usage: install.sh <empty folder> <the path at which containers will see that folder's `package`>
set -euo pipefail
umask 022
prefix="$1/package"

micromamba create --yes --quiet --root-prefix "$1/conda" --prefix "$prefix" --relocate-prefix "$2" --always-copy \
  --override-channels --channel conda-forge python=3.12 pip

PIP_REQUIRE_VIRTUALENV=0 "$prefix/bin/python" -I -m pip install --quiet --no-user --no-deps --no-compile --upgrade \
  --cache-dir "$1/pip" --platform "manylinux2014_$(uname -m)" --target "$prefix/lib/python3.12/site-packages" \
  --requirement "$(dirname "$0")/requirements.txt"

rm -rf "$prefix"/{include,man,share/man,share/doc,conda-meta} "$prefix"/lib/python3.12/{idlelib,ensurepip,test} \
  "$prefix"/lib/python3.12/site-packages/{pip,bin,litellm/proxy/_experimental/out}

# The mount is read-only, so what is not compiled here would be compiled again in every rollout.
# A few packages ship files that are not valid Python and are never imported.
"$prefix/bin/python" -I -m compileall -qq -f -j 0 --invalidation-mode unchecked-hash "$prefix/lib/python3.12" || true

# Under this name a model's `pkill python` does not end the agent.
mv "$prefix/bin/python3.12" "$prefix/bin/openhands"
ln -s openhands "$prefix/bin/python3.12"
chmod -R a+rX "$prefix"
env -i HOME="$1" LITELLM_LOCAL_MODEL_COST_MAP=True LITELLM_MODE=PRODUCTION OPENHANDS_SUPPRESS_BANNER=1 \
  "$prefix/bin/openhands" -I -c 'import openhands.tools'
