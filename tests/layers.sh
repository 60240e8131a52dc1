#!/bin/bash
# Usage: layers.sh BUILD
# Every #include is one that the table in docs/architecture.md allows. The linker cannot see to that, since all
# the libraries are static and share one root for their headers. And no files or folders of the product use each
# other in a circle, by includes or by the symbols of those objects that BUILD has.
set -euo pipefail
build=$(realpath "${1:?}")
cd "$(dirname "$0")/.."
export LC_ALL=C
product=(proto store broker worker client mir compiler report cli)

declare -A allowed
while IFS='|' read -r _ folders _ includes _; do
    for folder in $folders; do
        allowed[$folder]=" $folder proto/ $includes "
    done
done < <(sed -n '/^## The tree/,${/^| `/p}' docs/architecture.md | tr -d '`,')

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
done < <(grep -rn --include='*.[ch]' --include='*.[ch]pp' '^#include "' "${product[@]}" tools tests)

echo "$checked includes, $wrong wrong"
((checked > 0 && wrong == 0))

# Both print pairs: a file, and one that it uses.
includes() {
    grep -r --include='*.[ch]' --include='*.[ch]pp' '^#include "' "${product[@]}" | sed -E 's/:#include "([^"]*)".*/ \1/'
}

calls() {
    local objects
    # CMake names the object of FOLDER/NAME.c as FOLDER/CMakeFiles/TARGET.dir/NAME.c.o.
    objects=$(jq -r '.[].command | capture(" -o (?<object>[^ ]*)").object' "$build/compile_commands.json" |
        grep -E "^($(tr ' ' '|' <<<"${product[*]}"))/" | grep -v '/__/')
    (cd "$build" && find . -name '*.o' -printf '%P\n' | grep -Fx "$objects" | xargs nm -g -P -A) |
        sed -E 's,CMakeFiles/[^/]*/(.*)\.o:,\1,' |
        awk '$3 == "U" { users[$2] = users[$2] " " $1 } $3 ~ /[BDRT]/ { owner[$2] = $1 } END {
            for (name in owner) for (n = split(users[name], user); n > 0; n--) print user[n], owner[name] }'
}

# a.c and a.h count as one. tsort fails on a circle and names its members: files, folders, then top folders.
called=$(calls)
[[ $called ]]
uses=$(cat <(includes) - <<<"$called" | sed -E 's/\.[ch](pp)?( |$)/\2/g' | sort -u)
echo "$(wc -l <<<"$uses") uses of one file by another"
tsort <<<"$uses" >/dev/null
sed -E 's,/[^/ ]*( |$),\1,g' <<<"$uses" | tsort >/dev/null
sed -E 's,/[^ ]*,,g' <<<"$uses" | tsort >/dev/null
