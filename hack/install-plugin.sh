#!/usr/bin/env bash
# Copies bin/kubectl-kafka and its completion program to a folder on the PATH, or removes them from it.
# Usage: [BINDIR=folder | PREFIX=folder] hack/install-plugin.sh install|uninstall
set -euo pipefail

on_path() { [[ :$PATH: == *:"$1":* || :$PATH: == *:"$1"/:* ]]; }

choose_folder() {
	local folder gopath
	folder=${BINDIR:-${PREFIX:+$PREFIX/bin}}
	folder=${folder:-$(go env GOBIN)}
	if [ -n "$folder" ]; then
		# zsh and sh pass the tilde of BINDIR=~/bin on as it is.
		echo "${folder/#\~\//$HOME/}"
		return
	fi
	gopath=$(go env GOPATH)
	for folder in "$HOME/.local/bin" "$HOME/bin" "${gopath%%:*}/bin" /usr/local/bin; do
		if on_path "$folder" && [[ -w $folder || $folder == "$HOME"/* ]]; then
			echo "$folder"
			return
		fi
	done
	echo "$HOME/.local/bin"
}

folder=$(choose_folder)
plugin=$folder/kubectl-kafka
completer=$folder/kubectl_complete-kafka

if [ "$1" = uninstall ]; then
	[ -e "$plugin" ] || { echo "$plugin is not there; name its folder with BINDIR=" >&2; exit 1; }
	rm -f "$plugin" "$completer"
	echo "Removed kubectl-kafka and kubectl_complete-kafka from $folder"
	exit
fi

mkdir -p "$folder" && [ -w "$folder" ] || { echo "Cannot write to $folder; choose another with BINDIR=" >&2; exit 1; }
bin/kubectl-kafka completion kubectl >bin/kubectl_complete-kafka
install -m 755 bin/kubectl-kafka bin/kubectl_complete-kafka "$folder"
echo "Installed kubectl-kafka and kubectl_complete-kafka in $folder"

if ! found=$(command -v kubectl-kafka); then
	echo "That folder is not on your PATH. Add it: export PATH=\"$folder:\$PATH\"" >&2
elif [ ! "$found" -ef "$plugin" ]; then
	echo "kubectl will run $found instead, which it finds first on your PATH." >&2
fi
