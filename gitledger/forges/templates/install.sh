# The source in this file comes first, because its changes are reviewed.
CHG_SOURCE=${WRITTEN_SOURCE:-${CHG_SOURCE:-}}
if [ -z "$CHG_SOURCE" ]; then
  echo "Set the CI variable CHG_SOURCE to where pip finds git chg, as in git+https://HOST/PATH@COMMIT." >&2
  exit 2
elif [[ $CHG_SOURCE != */* ]]; then
  echo "CHG_SOURCE must be a URL. A package of that name on PyPI would be a stranger's." >&2
  exit 2
fi
cd "$(mktemp -d)"
python3 -I -c 'import sys; sys.version_info >= (3, 11) or sys.exit("git chg needs Python 3.11 or later.")'
python3 -I -m venv venv
venv/bin/pip install --quiet --disable-pip-version-check -- "$CHG_SOURCE"
