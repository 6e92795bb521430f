# shellcheck shell=bash
# shellcheck disable=SC2034 # the scripts that source this file use its variables
# What the scripts share. It runs under bash 3.2, which is what macOS has.
# Progress goes to standard error, so that a script's output can be captured.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
DEV=${XDG_CACHE_HOME:-$HOME/.cache}/alala-dev
GUESTS=$ROOT/target/guests
CRATES=${CARGO_HOME:-$HOME/.cargo}
WASM_TARGET=wasm32-unknown-unknown

say() { printf '%s\n' "$@" >&2; }

die() {
    say "error: $*"
    exit 1
}

have() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the running script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
    exit 2
}

# within SECONDS COMMAND…
within() {
    if have timeout; then timeout "$@"; else perl -e 'alarm shift; exec @ARGV' "$@"; fi
}

sha256() {
    if have sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# conda_install FOLDER WHAT REMEDY PACKAGE…
# REMEDY says how to get WHAT without conda. An interrupted install starts again.
conda_install() {
    local folder=$1 what=$2 remedy=$3 client
    shift 3
    [[ $(cat "$folder/.packages" 2>/dev/null) != "$*" ]] || return 0
    client=$(type -P micromamba || type -P mamba || type -P conda) ||
        die "this needs $what. Either $remedy, or install micromamba (https://mamba.readthedocs.io) and this script will fetch it."
    say "Installing $what from conda-forge into $folder."
    rm -rf "$folder"
    mkdir -p "$DEV"
    "$client" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 ||
        die "could not install $what from conda-forge. Run this again, or $remedy."
    echo "$*" >"$folder/.packages"
}

# pip_install FOLDER PACKAGE…
# Makes a virtual environment, and makes it anew when the list changes.
pip_install() {
    local folder=$1 python=python3
    shift
    [[ $(cat "$folder/.packages" 2>/dev/null) != "$*" ]] || return 0
    if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        conda_install "$DEV/python" "Python (about 60 MB)" "install Python 3.11 or later with its venv module" python=3.12
        python=$DEV/python/bin/python3
    fi
    say "Installing $* from PyPI into $folder."
    "$python" -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
    echo "$*" >"$folder/.packages"
}

# npm_install FOLDER PACKAGE…
# Requires Node 26. No package's install script is run.
npm_install() {
    local folder=$1
    shift
    local check='process.exit(+(process.versions.node.localeCompare("26", "en", {numeric: true}) < 0))'
    if ! node -e "$check" 2>/dev/null || ! have npm; then
        die "this needs Node 26 or later with npm (https://nodejs.org)."
    fi
    [[ $(cat "$folder/.packages" 2>/dev/null) != "$*" ]] || return 0
    say "Installing $* from npm into $folder."
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error "$@" >&2
    echo "$*" >"$folder/.packages"
}

# apt_install PACKAGE…
apt_install() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    have apt-get || die "this needs $*, which it can only install with apt. Install them with your package manager."
    if ((EUID != 0)); then
        have sudo || die "this needs $*. As root, run: apt-get install --no-install-recommends $*"
        as_root=(sudo "${as_root[@]}")
    fi
    say "Installing $* with apt."
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@" >&2
}

# Checks that cargo meets the manifest's `rust-version`, and puts a C compiler (for SQLite and TLS) on PATH.
need_rust() {
    local required_minor found_minor
    have cargo || PATH=$PATH:$CRATES/bin
    required_minor=$(sed -n 's/^rust-version = "1\.\([0-9]*\).*/\1/p' "$ROOT/Cargo.toml")
    found_minor=$(cargo --version 2>/dev/null | cut -d. -f2) || true
    ((${found_minor:-0} >= required_minor)) ||
        die "this needs Rust 1.$required_minor or later. Install it with rustup (https://rustup.rs), or run: rustup update"
    if ! "${CC:-cc}" --version >/dev/null 2>&1; then
        [[ $(uname) != Darwin ]] || die "this needs a C compiler. Run: xcode-select --install"
        conda_install "$DEV/cc" "a C compiler (about 200 MB)" \
            "install gcc (on Debian and Ubuntu: apt-get install build-essential)" c-compiler binutils
        PATH=$PATH:$DEV/cc/bin
    fi
}

# build_executable NAME ARGUMENT…
# Runs `cargo build` and prints the program's path, wherever cargo is set to put it.
build_executable() {
    (cd "$ROOT" && cargo build --locked --message-format json-render-diagnostics "${@:2}") |
        sed -n 's/.*"executable":"\([^"]*\/'"$1"'\)".*/\1/p'
}

build_release() { build_executable alala --release; }

# copy_sdk FOLDER
# Makes the workspace that Alala writes for its users.
copy_sdk() {
    local manifest
    cp -RL "$ROOT/bundled/sdk/." "$1"
    for manifest in "$1"/{.,sdk,types}/Cargo.toml; do mv "$manifest.in" "$manifest"; done
}

# path_remaps RUSTC
# Prints OLD=NEW for each folder of this machine that panic messages would name. The last match wins.
path_remaps() {
    local registry
    printf '%s\n' "$(cd "$ROOT" && pwd -P)=alala" "$("$1" --print sysroot)=rust" "$CRATES=cargo"
    # A registry's folder is named after its host.
    for registry in "$CRATES"/registry/src/*; do echo "$registry=crates"; done
}

# remap_flags RUSTC
# Prints those as a value for CARGO_ENCODED_RUSTFLAGS.
remap_flags() { path_remaps "$1" | sed 's/^/--remap-path-prefix=/' | paste -s -d $'\037' -; }

# holding_paths RUSTC FILE…
# Prints each of the files that still names one of those folders.
holding_paths() { grep -lF -f <(path_remaps "$1" | sed 's/=[a-z]*$/\//') -- "${@:2}"; }

# Exports ALALA_RUSTC, which `guest_cargo` and the tests use.
need_wasm() {
    ALALA_RUSTC=$("$ROOT/scripts/wasm-toolchain")
    export ALALA_RUSTC
}

# guest_cargo WORKSPACE ARGUMENT…
# Runs the WASM toolchain's cargo. Its own target folder keeps two compilers from undoing each other's work.
guest_cargo() (
    cd "$ROOT/$1"
    shift
    PATH=$(dirname "$ALALA_RUSTC"):$PATH RUSTC=$ALALA_RUSTC \
        CARGO_TARGET_DIR=$GUESTS CARGO_BUILD_BUILD_DIR=$GUESTS cargo "$@"
)

# componentize_py ARGUMENT…
# Runs componentize-py on the plugin world, and installs it first if need be.
componentize_py() {
    pip_install "$DEV/componentize-py" componentize-py==0.25.1
    "$DEV/componentize-py/bin/componentize-py" --quiet -d "$ROOT/plugin-sdk/sdk/wit" -w plugin "$@"
}

# Sets PI, the script of the agent that Alala is compared and tested with, and NODE, which runs it.
need_pi() {
    npm_install "$DEV/pi" @earendil-works/pi-coding-agent@1.11.0
    NODE=$(node -p process.execPath) PI=$DEV/pi/node_modules/.bin/pi
}

# Sets OPENAI_PYTHON, a Python that has OpenAI's client.
need_openai() {
    pip_install "$DEV/openai" openai==3.77.0
    OPENAI_PYTHON=$DEV/openai/bin/python
}

# Prints the path of a Python that has the official MCP client, and installs that first if need be.
mcp_python() {
    pip_install "$DEV/mcp" mcp==2.4.1
    echo "$DEV/mcp/bin/python"
}

MEDIAWIKI=${MW_INSTALL_PATH:-/usr/share/mediawiki}

has_mediawiki() {
    [[ -e $MEDIAWIKI/maintenance/install.php ]] && php -r 'exit((int) !extension_loaded("pdo_sqlite"));' 2>/dev/null
}
