# The real Claude Code, which internal/hook/clients runs against a scripted model.
claude_version=2.1.358
export PAWL_CLIENTS=$PAWL_TOOLS/clients/node_modules/.bin
if ! grep -qs "\"version\": \"$claude_version\"" "$PAWL_TOOLS/clients/node_modules/@anthropic-ai/claude-code/package.json"; then
	npm install --prefix "$PAWL_TOOLS/clients" --no-audit --no-fund --loglevel=error "@anthropic-ai/claude-code@$claude_version"
fi
test -x "$PAWL_CLIENTS/claude"
