#!/usr/bin/env bash
# Runs each fuzz test in turn, because go test fuzzes only one at a time.
# Usage: hack/fuzz.sh TIME [PATTERN]
set -euo pipefail
cd "$(dirname "$0")/.."

failed=0
while IFS=: read -r file name; do
	echo "== $name in $(dirname "$file")"
	go test -run '^$' -fuzz "^$name\$" -fuzztime "$1" -fuzzminimizetime 1s "./$(dirname "$file")" </dev/null | tail -n 30 || failed=1
done < <(grep -roE --include='*_test.go' '^func Fuzz\w+' pkg plugins | sed 's/:func /:/' | grep -E "${2:-.}" | sort)
exit $failed
