# In ~/.bashrc: source <(@NAME@ --print-completion-script bash)
_complete_@NAME@() {
    mapfile -t COMPREPLY < <("$1" --complete -- "${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null)
}
complete -F _complete_@NAME@ -o default @NAME@
