#!/usr/bin/env bash
# stand-in-base.sh NAME: makes an image like node:24-bookworm-slim without a container registry,
# from Debian's packages and conda-forge's Node. Needs root, buildah, debootstrap and micromamba.
set -euo pipefail
cache=${CI_CACHE:-/var/cache/rigproof-ci}
root=$cache/node-base

make_root() {
  rm -rf --one-file-system "$root"
  mkdir -p "$cache"
  unshare -m debootstrap --variant=minbase bookworm "$root" >/dev/null || return
  rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/* "$root"/usr/share/{doc,locale,man}
  micromamba create -q -y --always-copy -p "$root/opt/node" --override-channels -c conda-forge nodejs=24 >/dev/null || return
  rm -rf "$root"/opt/node/{include,share}
  touch "$root/.complete"
}
[ -e "$root/.complete" ] || make_root || make_root
# npm in the image must trust whatever npm trusts here.
cp "${NODE_EXTRA_CA_CERTS:-/etc/ssl/certs/ca-certificates.crt}" "$root/etc/host-ca.pem"

container=$(buildah from scratch)
buildah add --quiet "$container" "$root" /
buildah config --env PATH=/opt/node/bin:/usr/sbin:/usr/bin --env NODE_EXTRA_CA_CERTS=/etc/host-ca.pem "$container"
buildah commit --quiet --rm --format docker "$container" "$1" >/dev/null
