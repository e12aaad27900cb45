# shellcheck shell=bash
# Bash completion for ulpscope. Commands, options and ops come from the program itself.

_ulpscope() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}
    local program=${1/#\~/$HOME} choices head=
    # Bash splits --option=value into three words.
    [[ $word != = ]] || word=
    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help | awk '/^  [a-z]/ { print $1 }')"
    elif [[ $before == --* ]] && "$program" "$command" --help 2>/dev/null | grep -q -e "$before="; then
        case $before in
        --variant) choices="precise intrinsic fast-math cpu cpu-simd cpu-fast-math" ;;
        --dtype) choices="f32 f64 f16 bf16 i8 i16 i32 i64 u8 u16 u32 u64 bool" ;;
        --backend) choices="auto gpu emulator" ;;
        --tolerance) choices="nvidia torch opencl" ;;
        --compute) choices="f32 native" ;;
        esac
        [[ $word != *,* ]] || head=${word%,*},
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | grep -oE -e '^  (-., )?--[a-z-]+' | grep -oE -e '--.*')
    elif [[ $command =~ ^(run|advise|check|inspect)$ ]]; then
        choices="all $("$program" list | awk 'NR > 1 { print $1; print $2 }' | sort -u)"
    fi
    mapfile -t COMPREPLY < <(compgen -P "$head" -W "$choices" -- "${word#"$head"}")
}

complete -o default -F _ulpscope ulpscope
