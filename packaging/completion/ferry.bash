# shellcheck shell=bash disable=SC2034 # bash-completion's functions use the variables
# The command itself knows what can follow.

_ferry() {
    local cur prev words cword answer
    _init_completion -n = || return
    local command=${words[0]/#\~\//$HOME/}
    mapfile -t answer < <("$command" __complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)
    case ${answer[0]-} in
    words)
        COMPREPLY=("${answer[@]:1}")
        COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
        [[ $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("${COMPREPLY[@]#--*=}")
        ;;
    files)
        cur=${cur#--*=}
        _filedir
        ;;
    command*)
        # Unlike `words`, COMP_WORDS is split at each "=".
        local before offset=0 joined=
        printf -v before %s "${words[@]:0:${answer[0]#command }}"
        while ((${#joined} < ${#before} && offset < COMP_CWORD)); do
            joined+=${COMP_WORDS[offset++]}
        done
        _command_offset "$offset"
        ;;
    esac
}
complete -F _ferry ferry
