# shellcheck shell=bash
# Finds out which packages are missing, and installs them where apt can. For other scripts to source.

needed_packages=()
needed_things=()

has_command() {
  local name
  for name; do command -v "$name" >/dev/null || return; done
}

has_header() { echo "#include <$1>" | "${CC:-cc}" -E -x c - -o /dev/null; }

# need "DEBIAN PACKAGES" "what they are" PROBE...: notes the packages if the probe fails.
need() {
  local packages
  read -ra packages <<<"$1"
  if ! "${@:3}" >/dev/null 2>&1; then
    needed_packages+=("${packages[@]}")
    needed_things+=("$2 (on Debian: $1)")
  fi
}

# Installs what was noted. Where it cannot, it lists what is missing and fails.
install_needed() {
  ((${#needed_packages[@]} > 0)) || return 0
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  if has_command apt-get "${apt[0]}"; then
    echo "$0: installing ${needed_packages[*]}" >&2
    # One broken package source fails the update, and may not matter.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${needed_packages[@]}" >/dev/null && return
  fi
  echo "$0: these are missing:" >&2
  printf '  %s\n' "${needed_things[@]}" >&2
  return 1
}
