#!/usr/bin/env bash
# Runs the benchmarks on small inputs, so that they keep working. Answers are checked, and times are not.
# The soak and the production benchmark are omitted, since their outcome depends on the speed of the machine.
set -euo pipefail
cd "$(dirname "$0")"
node side-by-side/main.js --only evalgraph --workloads small,search,join --runs 1 --warmup 0 --seconds 0
node features/main.js --test-cases 200 --seconds 0
node aged/store.js --days 2
