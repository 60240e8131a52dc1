# shellcheck shell=bash
# Follows the address arithmetic of straight-line AMDGPU assembly, to see where its stores go.

# Aligned to 16 and no more, as a caller may leave it. A kernel's frame begins at 0.
STACK_POINTER=1040

# value_of OPERAND sets `value` to a number, or to ? if it is not known.
value_of() {
    case $1 in
    off | null) value=0 ;;
    [0-9-]*) value=$(($1 << 32 >> 32)) ;;
    *) value=${registers[$1]:-?} ;;
    esac
}

# compute REGISTER OPERAND OPERATOR OPERAND
compute() {
    local left value
    value_of "$2" && left=$value
    value_of "$4"
    if [[ $left$value == *\?* ]]; then registers[$1]='?'; else registers[$1]=$(("$left $3 $value")); fi
}

# A MUBUF store is DATA VADDR RESOURCE SOFFSET, and the last counts bytes of the whole wave.
locate_store() {
    immediate=0
    [[ $* =~ offset:(-?[0-9]+) ]] && immediate=${BASH_REMATCH[1]}
    if [[ $1 == buffer_* ]]; then
        compute data "$2" + 0
        compute address "$5" / "$scale"
        compute address address + "$3"
    else
        compute data "$3" + 0
        compute address "$2" + "$4"
    fi
    compute address address + "$immediate"
    compute address address - "$frame"
    compute data data - "$frame"
}

execute() {
    local immediate
    case $1 in
    buffer_store_* | scratch_store_*)
        locate_store "$@"
        echo "${registers[address]} $immediate ${registers[data]}"
        ;;
    s_movk_i32) compute "$2" $(($3 << 48 >> 48)) + 0 ;;
    s_addk_*) compute "$2" $(($3 << 48 >> 48)) + "$2" ;;
    [sv]_mov_b32* | v_dual_mov_b32 | v_readfirstlane_b32) compute "$2" "$3" + 0 ;;
    s_add_[iu]32 | s_add_co_[iu]32 | v_add_* | v_dual_add_nc_u32) compute "$2" "${*: -2:1}" + "${*: -1}" ;;
    [sv]_or_b32*) compute "$2" "$3" '|' "$4" ;;
    s_and_b32) compute "$2" "$3" '&' "$4" ;;
    [sv]_lshr_b32*) compute "$2" "$3" '>>' "$4" ;;
    v_lshrrev_b32*) compute "$2" "$4" '>>' "$3" ;;
    [sv]_*) registers[${2:-none}]='?' ;;
    esac
}

# stores FILE FUNCTION prints a line for each private store: its address, its immediate and the value stored.
# Address and value are counted from the start of the frame. Waves must have 64 lanes.
stores() {
    local scale=1 frame=$STACK_POINTER words
    local -A registers
    grep -q buffer_store "$1" && scale=64
    registers[s32]=$((frame * scale))
    [[ $2 == *kernel ]] && frame=0 registers[s32]='?'
    while read -ra words; do
        execute "${words[@]}"
    done < <(sed -En "/^$2:/,/^\\.Lfunc_end/{s/;.*//; s/,//g; s/ :: /\\n/; /^\\s+[a-z]/p}" "$1")
}
