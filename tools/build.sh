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

# Debian ships GoogleTest for other processors only as sources.
provide_arm_tools() {
  local source=/usr/src/googletest prefix=$root/.deps/arm-googletest
  if ! type aarch64-linux-gnu-g++ qemu-aarch64 &>/dev/null || [[ ! -d $source ]]; then
    echo "The Arm tests need Debian's g++-aarch64-linux-gnu, qemu-user and googletest." >&2
    exit 1
  fi
  provide_cmake_and_ninja
  if [[ ! -d $prefix/lib/cmake ]]; then
    cmake -S $source -B "$prefix/build" -G Ninja --toolchain "$root/cmake/aarch64.cmake" \
      --install-prefix "$prefix" --log-level=WARNING
    cmake --build "$prefix/build" --target install >/dev/null
  fi
  export GTest_ROOT=$prefix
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
  read -ra options <<<"${CMAKE_ARGS:-}"
  cmake -S "$root" --preset "$1" --log-level=WARNING "${options[@]}" "${@:3}" >/dev/null
  cmake --build "$root/build/$1" --target "${targets[@]}" >&2
}

# run_tests PRESET [CTEST ARGUMENTS]
run_tests() {
  ctest --test-dir "$root/build/$1" --parallel "$(getconf _NPROCESSORS_ONLN)" \
    --output-on-failure --no-tests=error "${@:2}"
}
