pip: mini-swe-agent
version: 2.4.6
speaks: [chat/completions, messages]
run: |
  export MSWEA_CONFIGURED=true MSWEA_COST_TRACKING=ignore_errors LITELLM_LOCAL_MODEL_COST_MAP=True
  if [ -n "$ANTHROPIC_BASE_URL" ]; then api=anthropic; else api=openai; fi
  mini --yolo --exit-immediately --cost-limit 0 --model "$api/$JOUST_MODEL" --task "$(<"$JOUST_PROMPT")"
