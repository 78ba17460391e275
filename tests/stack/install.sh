#!/usr/bin/env bash
# Installs the servers and the deployment tools under build/stack, where the tests look for them.
set -euo pipefail
trap 'echo "$0: failed at line $LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

stack=$PWD/build/stack

fail() {
  echo "$0: $*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || fail "$1 is missing: $2"
}

apt_as_root() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" "$@"
}

# The pins are copied last, so an interrupted or outdated install is redone from nothing.
install_pinned() {
  local part=$1 pins=$2
  cmp -s "$pins" "$stack/$part/.pins" && return
  echo "Installing $part"
  rm -rf "${stack:?}/$part"
  "install_$part" "$pins"
  cp "$pins" "$stack/$part/.pins"
}

install_kafka() {
  need mvn "install Maven"
  mvn --batch-mode --quiet --file "$1" \
    org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$stack/kafka"
}

# vLLM has no build for Python 3.15, and is only ever a server of its own.
# --no-deps: the wheel asks for a torch build that PyPI lacks, and for media libraries that text does not need.
install_vllm() {
  need .venv/bin/uv "create the project's environment first"
  .venv/bin/uv venv --quiet --no-project --python 3.14 "$stack/vllm"
  .venv/bin/uv pip install --quiet --python "$stack/vllm" --link-mode hardlink --no-deps --requirements "$1"
}

install_tools() {
  need micromamba "it fetches Helm, kube-apiserver, etcd and Compose; see https://mamba.readthedocs.io"
  micromamba create --yes --quiet --prefix "$stack/tools" --override-channels --channel conda-forge --file "$1"
}

# pg_config also comes with the client alone, so its folder counts only if the server is there.
find_postgres() {
  local bin
  for bin in "$(pg_config --bindir 2>/dev/null || true)" /usr/lib/postgresql/*/bin; do
    if [[ -x $bin/initdb && -x $bin/postgres ]]; then
      echo "$bin"
      return
    fi
  done
}

link_postgres() {
  if [[ -z $(find_postgres) ]]; then
    need apt-get "install the PostgreSQL server and put its pg_config on PATH"
    echo "Installing postgres"
    apt_as_root update
    apt_as_root install --no-install-recommends postgresql
  fi
  mkdir -p "$stack/postgres"
  ln -sfn "$(find_postgres)" "$stack/postgres/bin"
}

# conda-forge's build lacks promtool. Debian's is unpacked, because installing it would start a public server.
link_prometheus() {
  local bin=$stack/prometheus/usr/bin
  if command -v prometheus >/dev/null && command -v promtool >/dev/null; then
    bin=$(dirname "$(command -v promtool)")
  elif [[ ! -x $bin/promtool ]]; then
    need apt-get "put prometheus and promtool on PATH"
    echo "Installing prometheus"
    apt_as_root update
    mkdir -p "$stack/prometheus"
    (cd "$stack/prometheus" && apt-get -qq download prometheus && dpkg-deb --extract ./*.deb . && rm ./*.deb)
  fi
  ln -sf "$bin/prometheus" "$bin/promtool" "$stack/tools/bin"
}

need java "install Java 25 or later"
need openssl "install OpenSSL"
install_pinned tools tests/stack/tools.txt
link_prometheus
install_pinned kafka tests/stack/pom.xml
link_postgres
install_pinned vllm tests/stack/vllm.lock
