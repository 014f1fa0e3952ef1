# In ~/.config/fish/config.fish: @NAME@ --print-completion-script fish | source
function __complete_@NAME@
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -g __@NAME@_found ($before[1] --complete -- $before "$current" 2>/dev/null)
    set -q __@NAME@_found[1]
end
complete --command @NAME@ --condition __complete_@NAME@ --no-files --arguments '$__@NAME@_found'
