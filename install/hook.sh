# The plugin's hooks: hook.sh EVENT [--matcher TEXT]. The server builds the environment; no hook waits for that.
python="$CLAUDE_PLUGIN_DATA/environment/bin/python"
[ -x "$python" ] || python="$CLAUDE_PLUGIN_DATA/environment/Scripts/python.exe"

# "unset" is no full path, so the start hook asks for the folder and the default vault is never taken.
hook() {
  VAULTKIT_VAULT="${CLAUDE_PLUGIN_OPTION_VAULT:-unset}" "$python" -X utf8 -P -m vaultkit --agent hook plugin "$@" \
    "--project=$CLAUDE_PROJECT_DIR" "--record=${CLAUDE_PLUGIN_OPTION_RECORD:-false}"
}

# Claude Code ends a plugin's last hook after 1.5 s, whatever its timeout says, so this one goes on alone.
if [ "$1" = SessionEnd ]; then
  input=$(cat)
  (trap '' HUP; printf %s "$input" | hook "$@") >/dev/null 2>&1 &
  exit 0
fi
hook "$@" && exit

cat >/dev/null # The client may report a broken pipe as the hook's failure.
[ "$1" = SessionStart ] || exit 0
if command -v uv >/dev/null; then
  echo '{"systemMessage": "vaultkit is still being installed. If its tools do not appear within a minute, reconnect it in /mcp.",
    "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "Once the tools of vaultkit are listed, call `awake()`."}}'
else
  echo '{"systemMessage": "vaultkit needs uv: install it from https://docs.astral.sh/uv/, then restart Claude Code."}'
fi
