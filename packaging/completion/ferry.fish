# The command itself knows what can follow.

function __ferry_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l answer ($words[1] __complete $words[2..] "$word" 2>/dev/null)
    switch "$answer[1]"
        case words
            string join \n -- $answer[2..]
        case files
            set -l option (string match -r -- '^--[^=]*=' "$word")
            printf '%s\n' "$option"(__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$word"))
        case 'command *'
            set -l first (math (string replace 'command ' '' $answer[1]) + 1)
            complete -C (string join ' ' -- (string escape -- $words[$first..]) "$word")
    end
end

complete -c ferry -f -a '(__ferry_complete)'
