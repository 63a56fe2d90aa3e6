# Figure 5: one rewriter, with the meta-skill or with a one-sentence instruction.
# The paper gives no endpoints and does not name its judge. Check each model's name and server before you run this.
name: figure-5
models:
  kimi-k3: openrouter/moonshotai/kimi-k3
  gemma-4-e4b: { model: google/gemma-4-E4B-it, baseUrl: 'http://127.0.0.1:8000/v1', tier: weak }
  qwen3.5-9b: { model: Qwen/Qwen3.5-9B, baseUrl: 'http://127.0.0.1:8001/v1', tier: weak }
  qwen3.6-flash:
    model: qwen/qwen3.6-flash
    baseUrl: https://openrouter.ai/api/v1
    apiKeyEnv: OPENROUTER_API_KEY
    tier: weak
  judge: anthropic/claude-sonnet-4-6
tasks: [paper-103] # or the suite that `skillfit select` printed
experiments:
  - kind: adapt
    executors: [qwen3.6-flash, gemma-4-e4b, qwen3.5-9b]
    rewriters: [kimi-k3]
    arms: [paper-meta, paper-one-sentence]
gate: paper
agent: { skillsbench: openhands, docops: claude-code, tessl: claude-code }
limits: { steps: 100, seconds: 1800 }
judge: judge
