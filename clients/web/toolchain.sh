# What clients/web/build.sh builds with: Emscripten and TypeScript from conda-forge, and the sources
# of OpenSSL and utf8proc from Debian. Source it after jobs/common.sh. Each part is fetched once.
# shellcheck shell=bash disable=SC2154

web_tools=$(realpath -m "${OCTOPIR_WEB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/octopir/web}")

# from_conda NAME PACKAGE... provides the environment $web_tools/NAME.
from_conda() {
  local prefix=$web_tools/$1 conda
  [[ ! -f $prefix/complete ]] || return 0
  conda=$(type -P micromamba mamba conda | head -n 1) || true
  [[ -n $conda ]] || die 4 "${*:2} come from conda-forge; put micromamba, mamba or conda on PATH"
  say "Installing from conda-forge in $prefix: ${*:2}"
  quietly "$conda" create -y -p "$prefix" --override-channels -c conda-forge "${@:2}" ||
    die 4 "${conda##*/} failed; its message is above"
  touch "$prefix/complete"
}

# from_debian PACKAGE provides its source in $web_tools/PACKAGE, checked against the archive's
# signature. apt gets lists of its own, so this needs no root and changes none of the system's.
from_debian() {
  [[ ! -d $web_tools/$1 ]] || return 0
  have apt-get || die 4 "apt is missing; unpack the source of $1 as $web_tools/$1"
  apt_install dpkg-dev
  say "Fetching Debian's source of $1 into $web_tools/$1"
  local scratch=$web_tools/$1.part keys=/usr/share/keyrings/debian-archive-keyring.gpg version
  local own=(-o "Dir::Etc::SourceList=$scratch/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache"
    -o "APT::Sandbox::User=$(id -un)")
  rm -rf "$scratch"
  mkdir -p "$scratch/lists/partial" "$scratch/cache"
  apt-get indextargets --format "deb-src [signed-by=$keys] \$(REPO_URI) \$(RELEASE) main" \
    'Origin: Debian' 'Created-By: Packages' | sort -u >"$scratch/sources.list"
  [[ -s $scratch/sources.list ]] || die 4 "apt knows no archive of Debian's; run apt-get update"
  quietly apt-get "${own[@]}" update || die 4 "apt failed; its message is above"

  # A mirror may list a version before it has the files.
  for version in $(apt-cache "${own[@]}" showsrc --only-source "$1" | sed -n 's/^Version: //p' |
    sort -urV); do
    if (cd "$scratch" && apt-get "${own[@]}" source "$1=$version" &>log); then
      mv -T "$scratch/$1"-*/ "$web_tools/$1"
      rm -rf "$scratch"
      return
    fi
    say "The archive did not give $1 $version"
  done
  die 4 "apt could not fetch the source of $1; see $scratch/log"
}

provide_checkers() { from_conda checkers typescript=5.9 eslint=10; }

# checker PROGRAM ARGUMENT... runs node, npm, tsc or eslint.
checker() { CONDA_PREFIX=$web_tools/checkers PATH=$web_tools/checkers/bin:$PATH "$@"; }

provide_compiler() {
  from_conda emscripten emscripten=4.0.9
  from_conda headers fmt=12 tomlplusplus=3.3
  from_debian utf8proc
  from_debian openssl
  # CMakeLists.txt compiles the few files that it needs. This only writes their headers.
  [[ ! -f $web_tools/openssl/complete ]] || return 0
  apt_install make perl
  (
    cd "$web_tools/openssl" &&
      quietly ./Configure linux-generic32 no-asm no-threads no-shared no-tests &&
      quietly make build_generated && touch complete
  ) || die 4 "OpenSSL could not be configured; its message is above"
}
