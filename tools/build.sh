# shellcheck shell=bash
# The steps that ./run and .ci/run share. They set $root to the repository.
: "${root:?}"

provide_cmake_and_ninja() {
  # A CMake that can read the presets is new enough.
  cmake -S "$root" --list-presets &>/dev/null && command -v ninja >/dev/null && return
  local prefix=$root/.deps/build-tools
  "$root/tools/conda" "$prefix" cmake ninja
  # The folder's other programs stay off PATH, or CMake would find packages beside them.
  mkdir -p "$prefix/only/bin"
  ln -sf ../../bin/{cmake,ctest,ninja} "$prefix/only/bin"
  PATH=$prefix/only/bin:$PATH
}

# require "PROGRAM_OR_PATH..." "WHERE THEY COME FROM"
require() {
  for needed in $1; do
    [[ -e $needed ]] || command -v "$needed" >/dev/null ||
      { echo "$needed is missing. Install $2." >&2 && exit 1; }
  done
}

# provide_googletest TOOLCHAIN. Debian ships it for other platforms only as sources.
provide_googletest() {
  local source=/usr/src/googletest prefix=$root/.deps/$1-googletest
  require $source "Debian's googletest"
  provide_cmake_and_ninja
  if [[ ! -d $prefix/lib/cmake ]]; then
    cmake -S $source -B "$prefix/build" -G Ninja --toolchain "$root/cmake/$1.cmake" \
      -DBUILD_GMOCK=OFF --install-prefix "$prefix" --log-level=WARNING >/dev/null
    cmake --build "$prefix/build" --target install >/dev/null
  fi
  export GTest_ROOT=$prefix
}

provide_arm_tools() {
  require "aarch64-linux-gnu-g++ qemu-aarch64" "Debian's g++-aarch64-linux-gnu and qemu-user"
  provide_googletest aarch64
}

# conda-forge's PyTorch is a fraction of the size of PyPI's, and smaller still without MKL.
provide_pytorch() {
  "$root/tools/conda" "$root/.deps/python" python=3.12 pip pytorch-cpu torchvision nomkl
}

# The x86 targets that this CPU may choose, or nothing if they cannot be narrowed.
likely_targets() {
  if grep -sqw avx512f /proc/cpuinfo; then
    echo 'avx2;avx512;avx512vbmi'
  elif grep -sqw avx2 /proc/cpuinfo; then
    echo avx2
  fi
}

# build PRESET "TARGET..." [CMAKE OPTIONS]. Progress goes to stderr, which leaves stdout to the program.
build() {
  provide_cmake_and_ninja
  local options targets
  read -ra targets <<<"$2"
  # The Bash of macOS takes an empty array for an unset one.
  read -ra options <<<"--log-level=WARNING ${CMAKE_ARGS:-}"
  cmake -S "$root" --preset "$1" "${options[@]}" "${@:3}" >/dev/null
  cmake --build "$root/build/$1" --target "${targets[@]}" >&2
}

# run_tests PRESET [CTEST ARGUMENTS]
run_tests() {
  ctest --test-dir "$root/build/$1" --parallel "$(getconf _NPROCESSORS_ONLN)" \
    --output-on-failure --no-tests=error "${@:2}"
}

# check_bits COMMAND... runs another build's respool_bits on each of its targets that has fused
# multiply-add. All must print what the release build's scalar fallback does.
check_bits() {
  local expected=$root/build/bits.txt target targets
  "$root/build/release/tests/respool_bits" scalar >"$expected"
  targets=$("$@" 2>&1 | tr -d '\r' | sed -n 's/^targets://p' || true)
  [[ -s $expected && -n $targets ]]
  for target in ${targets/ sse4/}; do
    "$@" "$target" | tr -d '\r' | diff "$expected" -
    echo "$target: $(wc -l <"$expected") cases have the bits of this machine's scalar fallback"
  done
}
