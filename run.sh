#!/usr/bin/env bash
# Runs a command in the project's own environment, which it makes on first use.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=$root/.venv

if [ $# -eq 0 ] || [ "$1" = -h ] || [ "$1" = --help ]; then
  cat <<USAGE
usage: ./run.sh demo          run the toy experiment and print its results
       ./run.sh test          lint, check types and run the tests
       ./run.sh COMMAND ...   run any command in the environment
USAGE
  exit 0
fi

# An environment holds its own path, so one that was moved is made again too.
wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
if [ "$(cat "$venv/installed" 2>/dev/null)" != "$wanted" ]; then
  # ONNX Runtime lags behind Python, so the tested version comes before the machine's default.
  python=${PYTHON:-$(command -v "python$(cat "$root/.python-version")" || echo python3)}
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 14))'; then
    echo "phonolid needs Python 3.14 or later. Set PYTHON to one." >&2
    exit 1
  fi
  echo "Installing phonolid and its libraries into $venv ..." >&2
  "$python" -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --constraint "$root/constraints.txt" --editable "$root[recipe,serve,dev]" >&2
  echo "$wanted" >"$venv/installed"
fi
export VIRTUAL_ENV=$venv PATH=$venv/bin:$PATH

case $1 in
  demo)
    cd "$root"
    exec phonolid run toy "${@:2}"
    ;;
  test)
    cd "$root"
    # The tests start hundreds of processes, and some machines let none of them keep its bytecode.
    python -m compileall -q phonolid local
    ruff check .
    ruff format --check .
    mypy
    exec pytest --numprocesses 2 --dist loadfile "${@:2}"
    ;;
  *) exec "$@" ;;
esac
