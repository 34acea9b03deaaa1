npm: "@openai/codex"
version: 0.177.4
speaks: responses
# Its own sandbox cannot start inside joust's.
run: |
  mkdir ~/.codex
  cat >~/.codex/config.toml <<END
  model_provider = "joust"
  web_search = "disabled"
  check_for_update_on_startup = false
  analytics.enabled = false
  model_providers.joust = {name = "joust", base_url = "$OPENAI_BASE_URL", env_key = "OPENAI_API_KEY"}
  END
  codex exec --skip-git-repo-check --sandbox danger-full-access --model "$JOUST_MODEL" - <"$JOUST_PROMPT"
