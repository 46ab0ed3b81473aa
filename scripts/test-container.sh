#!/usr/bin/env bash
# test-container.sh [BASE]: builds the Dockerfile with buildah, runs it, and runs the contract tests against it.
# Without BASE it builds on a stand-in, so it needs no container registry, and no daemon either. Run it as root.
set -euo pipefail
# buildah's mounts then end with this script, however it ends.
if [ "${1:-}" != --unshared ]; then exec unshare --mount --propagation private "$0" --unshared "$@"; fi
base=${2:-}
cd "$(dirname "$0")/.."
# For the tests. The image builds its own.
node scripts/build.mjs

work=$(mktemp -d)
chmod 755 "$work"
export BUILDAH_ISOLATION=chroot CONTAINERS_STORAGE_CONF=$work/storage.conf
printf '[storage]\ndriver = "vfs"\ngraphroot = "%s"\nrunroot = "%s"\n' "$work/graph" "$work/run" >"$work/storage.conf"
runner='' service=''
clean_up() {
  # shellcheck disable=SC2086
  kill -KILL $service $runner 2>/dev/null || true
  buildah rm --all >/dev/null 2>&1 || true
  rm -rf --one-file-system "$work"
}
trap clean_up EXIT
fail() { echo "$1" >&2 && cat "$work/log" >&2 && exit 1; }

if [ -z "$base" ]; then
  base=localhost/node-stand-in
  scripts/stand-in-base.sh "$base"
fi
# Only the docker format keeps a HEALTHCHECK.
buildah build --format docker --build-arg "BASE=$base" --tag localhost/rigproof .
container=$(buildah from --pull-never localhost/rigproof)

# The image's own commands are run, not copies of them.
from_image() { buildah inspect --type image --format "{{range $1}}{{println .}}{{end}}" localhost/rigproof | grep .; }
mapfile -t start < <(from_image .Docker.Config.Cmd)
mapfile -t health < <(from_image .Docker.Config.Healthcheck.Test | tail -n +2)

# A chroot shares the host's network, so the service is kept to loopback.
buildah run --env HOST=127.0.0.1 --env PORT=0 "$container" -- "${start[@]}" >"$work/log" 2>&1 </dev/null &
runner=$!
for _ in $(seq 600); do
  grep -q '"msg":"ready"' "$work/log" && break
  kill -0 $runner 2>/dev/null || break
  sleep 0.2
done
ready=$(grep '"msg":"ready"' "$work/log") || fail "The container did not become ready."
read -r service url < <(node -p 'const { pid, url } = JSON.parse(process.argv[1]); `${pid} ${url}`' "$ready")

[ "$(stat -c %u "/proc/$service")" != 0 ] || fail "The service runs as root."
check_health() { buildah run --env "PORT=${url##*:}" "$container" -- "${health[@]}" </dev/null; }
check_health || fail "The health check failed."
RIGPROOF_URL=$url npx vitest run --project unit test/contract

kill -TERM "$service"
wait $runner || fail "The container did not stop cleanly on SIGTERM."
runner='' service=''
if check_health 2>/dev/null; then fail "The health check passed with the service stopped."; fi
echo "The container works."
