# Figure 6, Tables 2 and 4: seven executors rewrite their own skills for five rounds, with and without the meta-skill.
# The paper gives no endpoints and does not name its judge. Check each model's name and server before you run this.
name: five-rounds
models:
  gemma-4-e4b: { model: google/gemma-4-E4B-it, baseUrl: 'http://127.0.0.1:8000/v1', tier: weak }
  qwen3.5-9b: { model: Qwen/Qwen3.5-9B, baseUrl: 'http://127.0.0.1:8001/v1', tier: weak }
  qwen3.6-flash:
    model: qwen/qwen3.6-flash
    baseUrl: https://openrouter.ai/api/v1
    apiKeyEnv: OPENROUTER_API_KEY
    tier: weak
  qwen3.5-27b: openrouter/qwen/qwen3.5-27b
  gemma-4-26b: openrouter/google/gemma-4-26b-a4b-it
  qwen3.5-plus: openrouter/qwen/qwen3.5-plus
  kimi-k2.5: openrouter/moonshotai/kimi-k2.5
  judge: anthropic/claude-sonnet-4-6
tasks: [paper-103] # or the suite that `skillfit select` printed
experiments:
  - kind: evolve
    executors: [qwen3.6-flash, gemma-4-e4b, qwen3.5-9b, qwen3.5-27b, gemma-4-26b, qwen3.5-plus, kimi-k2.5]
    arms: [paper-meta, paper-no-meta]
    rounds: 5
gate: paper
agent: { skillsbench: openhands, docops: claude-code, tessl: claude-code }
limits: { steps: 100, seconds: 1800 }
judge: judge
diagnoser: judge # for Table 2
