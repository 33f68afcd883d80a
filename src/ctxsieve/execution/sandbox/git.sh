# Stands in for git inside the sandbox. `stash` and `clean` would stop halfway at a path that they
# may not change, so here they leave the untracked ones alone, or else change nothing.
# A repository that this run creates does not yet exclude the placeholders, so `add` is told of them.
# Lines that set $git, $root, $guarded and $unlisted (one path on each line) come before this one.
command= skip= after=
for word; do
    [ -n "$command" ] && after=$word && break
    [ -n "$skip" ] && skip= && continue
    case $word in -C | -c) skip=yes ;; -*) ;; *) command=$word ;; esac
done
case $command:$unlisted in
stash:* | clean:*) ;;
add:?* | status:?*) guarded=$unlisted ;;
*) exec "$git" "$@" ;;
esac
[ "$("$git" rev-parse --show-toplevel 2>/dev/null)/" = "$root" ] || exec "$git" "$@"

case "$command $after $* " in
*" -- "*) ;;
"stash "*" -a "* | "stash "*" --all "*)
    echo "Nothing was stashed, as the sandbox does not let Git remove all ignored files. Use -u." >&2
    exit 1
    ;;
"stash  "* | "stash -"* | "stash push "* | "stash save "*)
    changed=$(printf '%s\n' "$guarded" | tr '\n' '\0' |
        xargs -0 "$git" -C "$root" --literal-pathspecs diff --name-only HEAD -- 2>/dev/null)
    if [ -n "$changed" ]; then
        echo "Nothing was stashed, as the sandbox does not let Git reset:" $changed >&2
        echo "Name the other files, as in: git stash push -- PATH..." >&2
        exit 1
    fi
    ;;
esac

ignored=$(mktemp "$TMPDIR/ignored.XXXXXX")
users=$("$git" config --path core.excludesFile || echo "${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore")
{ cat "$users" 2>/dev/null; printf '\n%s\n' "$guarded" | sed 's/[][*?\\]/\\&/g; s|^.|/&|'; } >"$ignored"
exec "$git" -c core.excludesFile="$ignored" "$@"
