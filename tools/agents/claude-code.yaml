npm: "@anthropic-ai/claude-code"
version: 2.1.358
speaks: messages
# The program is in a package for the platform. Only an install script would link it, and joust runs none.
run: |
  for folder in "$JOUST_AGENT"/node_modules/@anthropic-ai/claude-code-linux-*; do PATH=$folder:$PATH; done
  export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
  claude --print --model "$JOUST_MODEL" --dangerously-skip-permissions \
    --disallowedTools WebSearch WebFetch <"$JOUST_PROMPT"
