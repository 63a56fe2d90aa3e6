# Table 1: four strong models, and each weak executor itself, rewrite every skill once under the meta-skill.
# The paper gives no endpoints and does not name its judge. Check each model's name and server before you run this.
name: table-1
models:
  gpt-5.6-sol: openai/gpt-5.6-sol
  gpt-5.6-luna: openai/gpt-5.6-luna
  glm-5.3: openrouter/z-ai/glm-5.3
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
    rewriters: [gpt-5.6-sol, gpt-5.6-luna, glm-5.3, kimi-k3, self]
    arms: [paper-meta]
gate: paper
agent: { skillsbench: openhands, docops: claude-code, tessl: claude-code }
limits: { steps: 100, seconds: 1800 }
judge: judge
