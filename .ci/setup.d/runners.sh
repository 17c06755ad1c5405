# Vitest, cucumber-js and pytest, for the tests of projects in other languages.
export PAWL_RUNNERS=$PAWL_TOOLS/runners
mkdir -p "$PAWL_RUNNERS"
if ! cmp -s .ci/runners/package-lock.json "$PAWL_RUNNERS/package-lock.json" || [[ ! -e $PAWL_RUNNERS/node_modules/.package-lock.json ]]; then
	cp .ci/runners/package*.json "$PAWL_RUNNERS"
	npm ci --prefix "$PAWL_RUNNERS" --ignore-scripts --no-audit --no-fund --loglevel=error
fi
if [[ ! -x $PAWL_RUNNERS/python/bin/pytest ]]; then
	if command -v micromamba >/dev/null; then
		micromamba create --quiet --yes --prefix "$PAWL_RUNNERS/python" --channel conda-forge python=3.12 pytest=9.1.1 pytest-cov=7.1.0
	else
		python3 -m venv "$PAWL_RUNNERS/python"
		"$PAWL_RUNNERS/python/bin/pip" install --quiet pytest==9.1.1 pytest-cov==7.1.0
	fi
fi
