# shellcheck shell=bash
# Source this as root. It starts a Docker engine for the tests, exports DOCKER_HOST and
# SANDBOX_BASE_IMAGE, and defines stop_docker, which the caller runs on exit. The trap may be
# set first:  trap stop_docker EXIT; source .ci/docker.sh

stop_docker() {
  if [[ -n ${docker_pid:-} ]]; then
    kill "$docker_pid" && wait "$docker_pid" || true
  fi
  if [[ -n ${docker_dir:-} ]]; then
    rm -rf --one-file-system "$docker_dir"
  fi
  unset docker_pid docker_dir
}

install_docker() {
  local program
  for program in docker dockerd debootstrap ip; do
    if ! command -v "$program" >/dev/null; then
      apt-get update -qq
      DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends docker.io debootstrap iproute2
      return
    fi
  done
}

# In a network namespace of its own, the engine cannot alter the machine's bridges or firewall.
start_docker() {
  unshare -n sh -c "ip link set lo up; exec dockerd --bridge=none --iptables=false \
    --ip-forward=false --ip-masq=false --data-root $docker_dir/data --exec-root $docker_dir/run \
    --pidfile $docker_dir/pid -H $DOCKER_HOST" >"$docker_dir/log" 2>&1 &
  docker_pid=$!
  for _ in $(seq 120); do
    docker version >/dev/null 2>&1 && return
    sleep 0.5
  done
  cat "$docker_dir/log" >&2
  return 1
}

# That engine can pull nothing, so the base image is made here, with the libraries already in it.
# Its archive is kept between runs; the engine's data is not, so the tests build on first use.
import_base_image() {
  local archive=${XDG_CACHE_HOME:-$HOME/.cache}/agentlab/ci-base-bookworm.tar
  local root=$docker_dir/rootfs
  if [[ ! -f $archive ]]; then
    mkdir -p "$(dirname "$archive")" &&
      unshare -m debootstrap --variant=minbase --include=python3 bookworm "$root" >/dev/null &&
      python3 -m pip install --quiet --python-version 3.11 --only-binary :all: \
        --target "$root/usr/local/lib/python3.11/dist-packages" pandas matplotlib &&
      tar -C "$root" --exclude '*.deb' -cf "$archive.$$" . &&
      mv "$archive.$$" "$archive" || return
  fi
  docker import "$archive" "$SANDBOX_BASE_IMAGE" >/dev/null
}

docker_dir=$(mktemp -d /var/tmp/agentlab-docker.XXXXXX)
export DOCKER_HOST=unix://$docker_dir/docker.sock
export SANDBOX_BASE_IMAGE=localhost/agentlab-base:test
install_docker && start_docker && import_base_image
