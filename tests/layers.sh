#!/bin/bash
# Every #include is one that the table in docs/architecture.md allows. The linker cannot see to that, since all
# the libraries are static and share one root for their headers.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A allowed
while IFS='|' read -r _ folders _ includes _; do
    for folder in $folders; do
        allowed[$folder]=" $folder proto/ $includes "
    done
done < <(sed -n '/^## The tree/,/^## Adding/{/^| `/p}' docs/architecture.md | tr -d '`,')

# Sets `layer` to the deepest folder of the table that holds the file.
find_layer() {
    layer=${1%/*}/
    while [[ ! -v allowed[$layer] && $layer == */*/ ]]; do
        layer=${layer%/*/}/
    done
}

checked=0 wrong=0
while IFS=':"' read -r file line _ header _; do
    find_layer "$file"
    may=${allowed[$layer]:-}
    find_layer "$header"
    ((++checked))
    if [[ $may != *" Any "* && $may != *" $layer "* && $may != *" $header "* ]]; then
        echo "$file:$line: docs/architecture.md does not let it include $header" >&2
        ((++wrong))
    fi
done < <(grep -rn --include='*.[ch]' --include='*.[ch]pp' '^#include "' proto store broker worker client mir compiler report cli tools tests)

echo "$checked includes, $wrong wrong"
((checked > 0 && wrong == 0))
