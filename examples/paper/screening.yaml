# Figure 3: seven models run all 607 pairs, with and without the skill.
# The paper gives no endpoints and does not name its judge. Check each model's name and server before you run this.
name: screening
models:
  gpt-5.6-luna: { model: gpt-5.6-luna, tier: frontier }
  claude-opus-5: { api: anthropic, model: claude-opus-5, tier: frontier }
  gpt-5.4-mini: { model: gpt-5.4-mini, tier: moderate }
  claude-sonnet-4.6: { api: anthropic, model: claude-sonnet-4-6, tier: moderate }
  gemma-4-e4b: { model: google/gemma-4-E4B-it, baseUrl: 'http://127.0.0.1:8000/v1', tier: weak }
  qwen3.5-9b: { model: Qwen/Qwen3.5-9B, baseUrl: 'http://127.0.0.1:8001/v1', tier: weak }
  qwen3.6-flash:
    model: qwen/qwen3.6-flash
    baseUrl: https://openrouter.ai/api/v1
    apiKeyEnv: OPENROUTER_API_KEY
    tier: weak
  judge: anthropic/claude-sonnet-4-6
tasks: [paper-607]
experiments:
  - kind: evaluate
    executors: [gpt-5.6-luna, claude-opus-5, gpt-5.4-mini, claude-sonnet-4.6, gemma-4-e4b, qwen3.5-9b, qwen3.6-flash]
agent: { skillsbench: openhands, docops: claude-code, tessl: claude-code }
limits: { steps: 100, seconds: 1800 }
judge: judge
