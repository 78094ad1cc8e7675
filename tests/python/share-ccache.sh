#!/usr/bin/env bash
# share_ccache FOLDER: lets pip builds of any checkout under FOLDER reuse each other's objects.
# With the build inside the checkout, every path that ccache sees is the same relative one.
share_ccache() {
  export SKBUILD_BUILD_DIR='build/wheel'
  export CCACHE_BASEDIR=$1
  if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache
  fi
}
