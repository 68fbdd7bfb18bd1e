#!/usr/bin/env bash
# usage: clients/web/build.sh [--lint]
#
# Makes the ES module in clients/web/dist, and its package for npm in build/web. The first time, it
# downloads about 550 MB of tools and takes some minutes.
#
#   --lint              only checks the JavaScript, with tsc and ESLint
#   OCTOPIR_WEB_TOOLS   where the tools are kept (default: ~/.cache/octopir/web)
set -euo pipefail
# shellcheck source=jobs/common.sh
source "$(dirname "$(realpath "$0")")/../../jobs/common.sh"
# shellcheck source=clients/web/toolchain.sh
source "$root/clients/web/toolchain.sh"

case $* in
  '' | --lint) ;;
  -h | --help) usage ;;
  *) die 2 "unknown argument '$*'; see --help" ;;
esac
cd "$root"
provide_checkers
if [[ $* == --lint ]]; then
  checker tsc --project clients/web --noEmit
  checker eslint --config clients/web/eslint.config.js clients/web/src examples/web
  exit
fi

tree=$root/build/web
have cmake || apt_install cmake ninja-build
provide_compiler
say "Compiling the client to WebAssembly in $tree"
(
  unset CC CXX CFLAGS CXXFLAGS LDFLAGS # those are for this machine
  export PATH=$web_tools/emscripten/bin:$PATH
  if have ninja; then export CMAKE_GENERATOR=Ninja; fi
  quietly emcmake cmake -S clients/web -B "$tree" "-DTOOLS=$web_tools" &&
    quietly cmake --build "$tree" --target module --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}"
) || die 4 "the build failed, as shown above"

rm -rf "$tree/types" clients/web/dist
checker tsc --project clients/web --declaration --emitDeclarationOnly --outDir "$tree/types"
mkdir -p clients/web/dist/licenses
cp clients/web/src/*.js "$tree"/octopir.{js,wasm} "$tree"/types/clients/web/src/{index,errors}.d.ts \
  clients/web/dist/
cp "$web_tools/openssl/LICENSE.txt" clients/web/dist/licenses/openssl.txt
cp "$web_tools/utf8proc/LICENSE.md" clients/web/dist/licenses/utf8proc.txt
package=$(checker npm pack ./clients/web --offline --silent --pack-destination "$tree")
say "Made clients/web/dist, of $(cat clients/web/dist/*.{js,wasm} | gzip -9 | wc -c) bytes" \
  "compressed, and build/web/$package"
