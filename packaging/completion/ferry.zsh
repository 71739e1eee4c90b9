#compdef ferry
# The command itself knows what can follow.

local -a answer choices
answer=("${(@f)$(${(Q)~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
case $answer[1] in
words)
    choices=("${(@)${(@)answer[2,-1]//:/\\:}/$'\t'/:}")
    _describe ferry choices
    ;;
files)
    compset -P '--*='
    _files
    ;;
command*)
    compset -n $((${answer[1]#command } + 1))
    _normal
    ;;
esac
