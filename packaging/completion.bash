# shellcheck shell=bash source=/dev/null
source <("${1:-ingot}" completion)
