# shellcheck shell=bash
# The stages of `.ci/run --full` that try other toolkits, compilers and processors. For .ci/run to source.

# The specs that hold the pinned bits and the complex product, and the teams, which switch stacks in assembly on x86.
exact_specs=(spec/core/same_bits_spec.lua spec/core/maths_spec.lua spec/core/teams_spec.lua
  spec/types/complex_spec.lua spec/types/half_spec.lua spec/exact/sums_spec.lua spec/exact/scatters_spec.lua
  spec/maths/digests_spec.lua spec/maths/spellings_spec.lua)

# compile_with PACKAGE VERSION FILES ARCHITECTURE...: compiles CUDA sources, which are one to a line, with one NVRTC.
compile_with() {
  local home=$KPL_BUILD/nvrtc-$2 library architecture
  [[ -d $home ]] || python3 -m pip install --quiet --no-deps --target "$home" "$1==$2.*" || return
  library=$(find "$home" -name 'libnvrtc.so.*')
  for architecture in "${@:4}"; do
    LD_LIBRARY_PATH=${library%/*} xargs -n 1 -P "$(nproc)" "$KPL_BUILD/spec/vendor/kpl-compile" cuda "$architecture" \
      <<<"$3" || return
    echo "NVRTC $2 compiled $(wc -l <<<"$3") kernels for $architecture"
  done
}

# The covering subset, for the oldest and the newest architecture that each NVRTC knows.
toolkits() {
  local files status=0
  need python3-pip pip python3 -m pip --version
  install_needed && full=false simulate hip 5.4 || return
  files=$(covering_sources | sed -n "s|^cuda sm_90 |${sources:?}/|p") || return
  compile_with nvidia-cuda-nvrtc-cu12 12.2 "$files" sm_50 sm_90 || status=1
  compile_with nvidia-cuda-nvrtc 13.0 "$files" sm_75 sm_121 || status=1
  # NVRTC 11 has no designated initialisers. Make the specs' own positional, and leave kpl's code as it is.
  xargs sed -Ei '/^#line .*"kpl-[0-9a-f]+"/,/^#line .*"kpl-generated"/ s/([{,] ?)\.[a-z_]+ = /\1/g' <<<"$files"
  compile_with nvidia-cuda-nvrtc-cu11 11.8 "$files" sm_35 sm_90 || status=1
  return $status
}

# clang builds kpl, and compiles its kernels. Only gcc's kernels call the prebuilt maths functions, so they get a turn.
with_clang() {
  need "clang libomp-dev" "clang, with OpenMP" command clang -fopenmp -fsyntax-only -include omp.h -x c /dev/null
  install_needed || return
  local build=$PWD/build-clang
  KPL_BUILD=$build scripts/setup -DCMAKE_C_COMPILER=clang -DKPL_WERROR=ON -DKPL_SPECS=OFF \
    -DKPL_LUAJIT_INCLUDE_DIR=OFF &&
    KPL_BUILD=$build KPL_CC=clang specs --lua 5.4 --space openmp "${exact_specs[@]}" spec/core/stacks_spec.lua &&
    KPL_BUILD=$build specs --lua 5.4 --space openmp spec/maths/digests_spec.lua spec/maths/prebuilt_spec.lua
}

# Unpacks Lua, and the C modules that busted needs, for arm64. apt keeps its lists in the folder, so that the machine's
# own architectures stay as they are.
unpack_arm_packages() (
  mkdir -p "$1/lists/partial" && cd "$1" || return
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$PWD/lists"
    -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" download liblua5.4-dev lua-filesystem lua-system lua-term || return
  for package in *.deb; do dpkg -x "$package" .; done
)

# kpl for aarch64, under qemu. Its kernels are compiled for Neoverse V1, for which gcc 12 fuses complex products.
arm() (
  need "gcc-aarch64-linux-gnu libc6-dev-arm64-cross" "gcc for aarch64" has_command aarch64-linux-gnu-gcc
  need qemu-user qemu has_command qemu-aarch64
  install_needed || return
  home=$PWD/build-arm
  lib=$home/packages/usr/lib/aarch64-linux-gnu
  [[ -f $lib/liblua5.4.a ]] || unpack_arm_packages "$home/packages" || return
  headers=$home/packages/usr/include
  KPL_BUILD=$home/tree scripts/setup -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_C_FLAGS="-isystem $headers/aarch64-linux-gnu" \
    -DKPL_WERROR=ON -DKPL_SPECS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DKPL_LUAJIT_INCLUDE_DIR=OFF \
    -DKPL_LUA54_INCLUDE_DIR="$headers/lua5.4" -DKPL_LUA54_LIBRARY="$lib/liblua5.4.a" || return

  # A cross compiler has no native processor. The V1's vectors have 256 bits.
  cat >"$home/cc" <<'END'
#!/usr/bin/env bash
exec aarch64-linux-gnu-gcc "${@/-mcpu=native/-mcpu=neoverse-v1}"
END
  cat >"$home/kpl" <<END
#!/usr/bin/env bash
exec qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve256=on "$home/tree/kpl" "\$@"
END
  chmod +x "$home/cc" "$home/kpl"
  KPL_BUILD=$home KPL_CC=$home/cc LUA_CPATH="$lib/lua/5.4/?.so" specs --lua 5.4 --space openmp "${exact_specs[@]}"
)
